import gzip
import json

import pytest

from ensemble.errors import EnsembleError
from ensemble.storage.cases import Case, Judged, holds_cases, read_cases

LEAST = {"context": ["元気？"], "candidates": [{"text": "はい、元気です。", "good": True}]}


def line(**changes):
    return json.dumps(LEAST | changes, ensure_ascii=False) + "\n"


def test_a_case_is_read_as_written(write):
    candidate = {"text": "", "good": 0, "system": "a", "score": 2}
    file = write("c.jsonl", line(id=7, context="Hi", candidates=[candidate], gold="Hello"))
    assert read_cases(file) == [Case("7", ("Hi",), (Judged("", False, "a", 2.0),), "Hello")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["c.jsonl", "c.jsonl.gz"])
def test_files_as_programs_save_them(tmp_path, encoding, name):
    data = ("\n" + line()).replace("\n", "\r\n").encode(encoding)
    (file := tmp_path / name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    assert holds_cases(file)
    assert read_cases(file) == [Case(f"{name}:2", ("元気？",), (Judged("はい、元気です。", True),))]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (line()[:-5], "one JSON object a line"),
        ("[1]", "one JSON object"),
        (line(context=[1]), '"context"'),
        (line(candidates=None), '"candidates"'),
        (line(gold=1), '"gold"'),
        (line(candidates=[{"good": True}]), 'candidate 1 needs a "text"'),
        (line(candidates=[{"text": "a"}]), '"good"'),
        (line(candidates=[{"text": "a", "good": "false"}]), '"good"'),
        (line(candidates=[{"text": "a", "good": True, "system": []}]), '"system"'),
        (line(candidates=[{"text": "a", "good": True, "score": "1"}]), '"score"'),
    ],
)
def test_a_mistake_is_named_with_its_line(write, bad, cause):
    with pytest.raises(EnsembleError, match=rf"c\.jsonl, line 2: .*{cause}"):
        read_cases(write("c.jsonl", line() + bad))


def test_dialogues_are_not_cases(write_corpus):
    assert not holds_cases(write_corpus("d.jsonl", [['"context": "candidates":', "good"]]))
