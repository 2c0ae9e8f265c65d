from random import Random

import pytest

FOODS = ["bread", "rice", "soup", "cake", "fish", "tea", "cheese", "pasta"]
TINY = "sizes = { embedding = 32, encoder = 32, decoder = 32, dropout = 0 }"


@pytest.fixture
def dialogues(write_corpus):
    """300 dialogues. The first reply repeats a word seen nowhere else, and the last a food from
    three turns before."""
    random = Random(0)

    def dialogue():
        food, town = random.choice(FOODS), "Z" + "".join(random.choices("aeioubdklmn", k=6))
        return [f"I ate {food} in {town}.", f"Is {town} far?", "Not very.", f"More {food}, then."]

    return write_corpus("own.jsonl", [dialogue() for _ in range(300)], ("user", "bot"))


@pytest.fixture
def recipe(write, dialogues):
    """Writes a recipe for tiny generators."""

    def recipe(only, epochs=2, more=""):
        tables = "".join(f"agents.{name}.{TINY}\n" for name in only)
        counts = "".join(f"epochs.{name} = {epochs}\n" for name in only)
        text = f"from = 'scratch'\nonly = {only}\n{more}\n{tables}{counts}"
        return write("recipe.toml", f"{text}[[corpus]]\npath = 'own.jsonl'")

    return recipe


@pytest.fixture
def small_bot(write, write_corpus, tiny):
    """Retrieval alone, on a tiny encoder."""
    write_corpus("known.jsonl", [[f"I love bread {n % 7}", f"answer{n}"] for n in range(60)])
    others = ("aiml", "ask-retrieval", "hred", "copy", "ask-hred", "ask-copy")
    toml = "".join(f"agents.{name}.enabled = false\n" for name in others)
    toml += "agents.retrieval = { inherit = false, files = ['../known.jsonl'] }\n"
    return write("small/bot.toml", f"encoder = '{tiny}'\n{toml}").parent
