"""The comparison of Joty and Hoque's slides, on MRDA's test split, and what goes past it.

    python benchmarks/speech_acts.py FOLDER [ROWS]

FOLDER holds mrda.jsonl.gz and ami.jsonl.gz. ROWS is a pattern that picks rows by name.
"""

import re
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import cache, partial
from itertools import accumulate
from pathlib import Path

import torch
from torch import Tensor, nn

import ensemble
from ensemble.resources.vocabulary import Vocabulary
from ensemble.storage.acts import read_labelled
from ensemble.training.lesson import Lesson
from ensemble.training.loop import Schedule
from ensemble.training.recipe import recipe_for
from ensemble_plugins.acts import training
from ensemble_plugins.acts.encoders import tokens
from ensemble_plugins.acts.model import Design, Model

RECIPE = Path(__file__).parents[1] / "recipes/en-acts.toml"
GRAPHS = ("LC-NO", "LC-LC", "LC-LC1", "LC-FC1", "FC-FC")
SLIDES = {
    "MaxEnt": (65.25, 83.95),
    "MLP": (68.12, 84.24),
    "U-LSTM random": (71.29, 85.38),
    "U-LSTM word2vec": (72.32, 85.19),
    "B-LSTM random": (71.69, 85.62),
    "B-LSTM word2vec": (72.02, 85.33),
}


class Bag(nn.Module):
    """A bag of words. Without the hidden ReLU, the whole model is linear in the counts."""

    def __init__(self, vocabulary: Vocabulary, size: int, hidden: bool) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.sum = nn.EmbeddingBag(len(vocabulary), size, mode="sum")
        nn.init.normal_(self.sum.weight, std=0.01)
        self.then = nn.Sequential(nn.ReLU(), nn.Dropout(0.3)) if hidden else nn.Identity()

    def forward(self, sentences: Sequence[str]) -> Tensor:
        rows = [self.vocabulary.encode(tokens(sentence, "en")) for sentence in sentences]
        starts = torch.tensor([0, *accumulate(map(len, rows[:-1]))])
        words = torch.tensor([word for row in rows for word in row], dtype=torch.long)
        return self.then(self.sum(*(each.to(self.sum.weight.device) for each in (words, starts))))


class Remembered(nn.Module):
    """A trained encoder's vectors, computed once for the six models that share them."""

    def __init__(self, encoder: nn.Module, texts: list[str]) -> None:
        super().__init__()
        with torch.no_grad():
            batches = (encoder(texts[at : at + 512]) for at in range(0, len(texts), 512))
            self.vectors = dict(zip(texts, torch.cat(list(batches)), strict=True))

    def forward(self, sentences: Sequence[str]) -> Tensor:
        return torch.stack([self.vectors[sentence] for sentence in sentences])


def rows(folder: Path, scratch: Path) -> Iterator[tuple[str, Callable[[], Model]]]:
    mrda = read_labelled(folder / "mrda.jsonl.gz")
    context = ensemble.load("en", only=[]).annotators[0].context()

    def lesson(with_ami: bool = False) -> Lesson:
        more = []
        if with_ami:
            mending = [rule for entry in recipe_for([RECIPE]).acts for rule in entry.relabel]
            (more,) = read_labelled(folder / "ami.jsonl.gz", mending).values()
        torch.manual_seed(0)
        own = Path(tempfile.mkdtemp(dir=scratch))
        data = [*mrda["train"], *more], mrda["validation"]
        return Lesson("the tagger", context, own, own, *data, None, None, fresh=True)

    def bag(size: int, hidden: bool) -> Model:
        given = lesson()
        model = Model(Bag(training.vocabulary_of(given), size, hidden), size, "NO-NO")
        training.train_encoder(model, Schedule(6, 5e-3), given, varied=False)
        return model

    @cache
    def tagger(with_ami: bool = False, **design: object) -> Model:
        return training.train(Design(**design), lesson(with_ami), varied=False)

    lstm = partial(tagger, encoder="lstm", graph="NO-NO")
    best_local = partial(lstm, bidirectional=True, word2vec=True)

    @cache
    def vectors() -> Remembered:
        threads = training.threads_of([record for part in mrda.values() for record in part])
        return Remembered(best_local().encoder, list({s.text: 0 for t in threads for s in t}))

    def crf(graph: str) -> Model:
        model = Model(vectors(), best_local().crf.node.in_features, graph)
        model.crf = deepcopy(best_local().crf)
        training.train_crf(model, lesson(), varied=False)
        return model

    yield "MaxEnt", partial(bag, 5, hidden=False)
    yield "MLP", partial(bag, 128, hidden=True)
    for way in "UB":
        for start in ("random", "word2vec"):
            design = {"bidirectional": way == "B", "word2vec": start == "word2vec"}
            yield f"{way}-LSTM {start}", partial(lstm, **design)
    yield "MaxEnt on B-LSTM vectors", partial(crf, "NO-NO")
    yield from ((f"CRF {graph}", partial(crf, graph)) for graph in GRAPHS)
    yield "B-LSTM word2vec, with AMI", partial(lstm, with_ami=True)
    yield "B-LSTM and CRF LC-LC, jointly", partial(tagger, encoder="lstm")
    yield "transformer and CRF LC-LC, jointly", tagger


def main(folder: str, pattern: str = "") -> None:
    test = training.threads_of(read_labelled(Path(folder, "mrda.jsonl.gz"))["test"])
    print("| Model | Macro-F1 (accuracy) | The slides |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name, make in rows(Path(folder), Path(scratch)):
            if re.search(pattern, name):
                found = training.confusion(make(), test)
                slides = "{:.2f} ({:.2f}%)".format(*SLIDES[name]) if name in SLIDES else ""
                ours = f"{100 * found.macro_f1:.1f} ({found.accuracy:.1%})"
                print(f"| {name} | {ours} | {slides} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
