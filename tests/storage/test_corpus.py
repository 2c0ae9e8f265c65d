import gzip
import json

import pytest

from ensemble import EnsembleError, Turn
from ensemble.storage.corpus import Record, read_corpus

LINE = '{"id": 7, "turns": [{"speaker": "A", "text": "Hi"}, {"speaker": "B", "text": "はい"}]}'


def test_bom_crlf_blank_lines_and_gzip_change_nothing(tmp_path):
    data = f"\ufeff{LINE}\r\n\r\n".encode()
    (tmp_path / "a.jsonl").write_bytes(data)
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(data))
    assert list(read_corpus(tmp_path)) == [Record("7", (Turn("A", "Hi"), Turn("B", "はい")))] * 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "JSON"),
        ("[]", '"turns"'),
        ('{"turns": [{"speaker": "A", "text": null}]}', '"text"'),
        ('{"format": 2}', "upgrade"),
    ],
)
def test_a_fault_is_named_with_its_line(write, line, cause):
    with pytest.raises(EnsembleError, match=f"a.jsonl, line 2.*{cause}"):
        list(read_corpus(write("a.jsonl", f"{LINE}\n{line}")))


def test_consecutive_messages_merge_and_only_a_bots_turns_are_replies():
    def exchanges(*speakers):
        return list(Record("", tuple(map(Turn, speakers, "abcd"))).exchanges())

    assert exchanges("A", "A", "B", "A") == [("a b", "c"), ("c", "d")]
    assert exchanges("user", "user", "Assistant", "user") == [("a b", "c")]


def test_a_transcript_is_a_corpus_and_resumes(make_bot, tmp_path):
    bot, path = make_bot(a=lambda d: f"Turn {len(d.turns)}"), tmp_path / "chat.jsonl"
    chat = bot.conversation()
    chat.say("two\nlines \u2028 \ud800 🙂")
    chat.save(path)
    resumed = bot.conversation()
    resumed.resume(path)
    assert resumed.turns == chat.turns
    assert resumed.say("More").text == "Turn 3"
    resumed.save(path)
    assert [record.turns for record in read_corpus(path)] == [resumed.turns]


def test_a_format_1_transcript_opens(make_bot, write):
    path = write(
        "old.jsonl",
        '{"format": 1, "id": "chat-1", "topic": null, "language": "en", "turns": '
        '[{"speaker": "user", "text": "Hi"}, {"speaker": "bot", "text": "Hello"}]}\n',
    )
    chat = make_bot(a=None).conversation()
    chat.resume(path)
    assert chat.turns == (Turn("user", "Hi"), Turn("bot", "Hello"))


def test_saving_keeps_the_other_dialogues_in_a_file(make_bot, write):
    path = write("corpus.jsonl", LINE)
    chat = make_bot(a="Ok").conversation()
    chat.resume(path)
    chat.say("More")
    chat.save(path)
    chat.reset()
    chat.say("New")
    chat.save(path)
    first, *others = path.read_text(encoding="utf-8").splitlines()
    assert first == LINE
    assert [len(json.loads(line)["turns"]) for line in others] == [4, 2]


def test_saving_never_overwrites_another_kind_of_file(make_bot, write):
    path = write("notes.txt", "my notes")
    with pytest.raises(EnsembleError, match="not a transcript"):
        make_bot(a="Ok").conversation().save(path)
    assert path.read_text() == "my notes"
