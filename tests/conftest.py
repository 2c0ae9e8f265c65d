"""Bots for tests. Most need no model; `tiny` has small random ones."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import ensemble
from ensemble.engine.bot import Bot
from ensemble.plugins.registry import Registration, discover
from ensemble.storage.folder import BotFolder

STUB = str(Path(__file__).with_name("stub_plugin.py"))
UNTAGGED = "annotators.speech-acts.enabled = false\n"


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ENSEMBLE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    return write


@pytest.fixture
def write_corpus(write):
    def write_corpus(name, dialogues, speakers=("A", "B")):
        turns = (
            [{"speaker": speakers[i % 2], "text": text} for i, text in enumerate(texts)]
            for texts in dialogues
        )
        return write(name, "".join(json.dumps({"turns": each}) + "\n" for each in turns))

    return write_corpus


@pytest.fixture
def make_bot(write):
    """A bot of the given agents alone. Each is a class, a function of the dialogue or an answer."""

    def as_class(agent):
        if isinstance(agent, type):
            return agent
        respond = agent if callable(agent) else lambda dialogue: agent
        return type("Given", (ensemble.Agent,), {"respond": lambda self, d: respond(d)})

    def make_bot(toml="", annotator=None, selector=None, **agents):
        name = "given" if selector else "longest"
        folder = BotFolder.open(write("bot.toml", toml).parent, selector=name)
        registry = discover([Path(STUB)], 30)
        del registry.parts["annotators", "speech-acts"]
        for name, agent in agents.items():
            registry.add(Registration("agents", name, as_class(agent), "always", "test"))
        for kind, cls in (("annotators", annotator), ("selectors", selector)):
            if cls:
                registry.add(Registration(kind, "given", cls, "always", "test"))
        return Bot(folder, registry, only=agents)

    return make_bot


@pytest.fixture
def load_with_stub():
    return lambda bot, only: ensemble.load(bot, plugins=[STUB], selector="longest", only=only)


@pytest.fixture
def stub_options(write):
    """Options for a chat with the stub's agent and selector, which starts at once."""
    bot = write("untagged/bot.toml", UNTAGGED).parent
    return ["--plugin", STUB, "--selector", "longest", "--only", "stub", "--bot", str(bot)]


@pytest.fixture
def cli(tmp_path):
    def cli(*arguments, stdin="", env=None):
        return subprocess.run(
            [sys.executable, "-m", "ensemble", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            cwd=tmp_path,
            env=os.environ | {"COLUMNS": "200"} | (env or {}),
            timeout=300,
            check=False,
        )

    return cli


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The folder of a small random encoder that knows the letters and a few hundred words."""
    import torch
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
    from transformers import BertConfig, BertModel

    letters = "abcdefghijklmnopqrstuvwxyz0123456789.?!"
    tokens = ["[PAD]", "[UNK]", "[CLS]", *letters, *(f"##{letter}" for letter in letters)]
    tokens += [f"{kind}{n}" for kind in ("ask", "answer") for n in range(100)]
    tokenizer = Tokenizer(models.WordPiece({t: i for i, t in enumerate(tokens)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A", None, [("[CLS]", 2)])
    folder = tmp_path_factory.mktemp("encoder")
    tokenizer.save(str(folder / "tokenizer.json"))
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    model = BertModel(BertConfig(vocab_size=len(tokens), intermediate_size=32, **sizes))
    model.embeddings.word_embeddings.weight.data *= 20  # so that words outweigh positions
    model.save_pretrained(folder)
    return folder
