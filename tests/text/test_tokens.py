import pytest

from ensemble.resources.vocabulary import UNKNOWN, Vocabulary
from ensemble.text.tokens import detokenise, tokenise


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Yes, it's $3.50 at 10:30. Isn't sci-fi great?"),
        ("ja", "そうなんですね！Harry Potterは、好きですか？"),
    ],
)
def test_ordinary_text_comes_back_as_it_was(language, text):
    assert detokenise(tokenise(text, language), language) == text


def test_odd_spacing_and_runs_of_marks_are_tidied():
    tokens = tokenise('... well . . . do you like "jazz" ?! :)', "en")
    assert detokenise(tokens, "en") == "Well. Do you like jazz?"


def vocabulary_of(*texts, base=None):
    return (base or Vocabulary()).extended([[tokenise(text, "en")] for text in texts], 100)


def test_a_vocabulary_restores_case():
    vocabulary = vocabulary_of("The dog and I saw Paris", "Then I left Paris with the dog")
    numbers = vocabulary.encode(tokenise("THE DOG i paris", "en"))
    assert [vocabulary.words[number] for number in numbers] == ["the", "dog", "I", "Paris"]


def test_a_word_from_one_dialogue_alone_is_not_learned():
    vocabulary = vocabulary_of("my password swordfish swordfish", "my dog")
    assert [number == UNKNOWN for number in vocabulary.encode(["my", "swordfish"])] == [False, True]


def test_an_extended_vocabulary_keeps_its_numbers():
    old = vocabulary_of("red fox", "red hen")
    assert vocabulary_of("red cow", "a cow", base=old).words == [*old.words, "cow"]
