import json
from pathlib import Path

import pytest

from ensemble import EnsembleError
from ensemble.storage.acts import holds_comments, read_labelled
from ensemble.storage.threads import read_threads
from ensemble.training.recipe import recipe_for
from ensemble.training.splits import split_labelled

WRAPPED = "I am writing to ask whether the big room on the second floor is\nfree on Friday."
WHOLE = WRAPPED.replace("\n", " ")
QUOTED = "".join(f"> {line}\n" for line in WRAPPED.split("\n"))
REPLY = (
    f"Yes. Book it soon.\n\n-- \nBo, Rooms\n\nOn Mon, 4 May, Al <al@example.org> wrote:\n{QUOTED}"
)
HEADERS = "From: {} <x@example.org>\nSubject: {}\n\n"
THREAD = [[WHOLE], ["Yes.", "Book it soon."]]


def said(path):
    return [[[a.text for a in turn.acts] for turn in each.turns] for each in read_threads(path)]


def line(*sentences, **more):
    return json.dumps({"comments": [{"sentences": list(sentences)}], **more}) + "\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("posts.txt", f"{WRAPPED}\n\nYes. Book it soon.\n"),
        ("named.txt", f"Al: {WRAPPED}\nBo: Yes.\n\nBook it soon.\n"),
        ("pasted.txt", REPLY),
        ("outlook.txt", f"Yes.\nBook it soon.\n\nFrom: Al\nSent: Monday\nTo: Bo\n\n{WRAPPED}\n"),
        ("one.eml", HEADERS.format("Bo", "Re: Room") + REPLY),
        (
            "all.mbox",
            f"From al\n{HEADERS.format('Al', 'Room')}{WRAPPED}\n\n"
            f"From bo\n{HEADERS.format('Bo', 'RE: Room')}{REPLY}",
        ),
        ("rows.csv", f"speaker,text\nAl,{WHOLE}\nBo,Yes. Book it soon.\n"),
        ("cut.json", json.dumps({"comments": [{"text": WHOLE}, {"sentences": THREAD[1]}]})),
    ],
)
def test_every_kind_of_file_gives_the_same_thread(write, name, text):
    path = write(name, text)
    assert said(path) == [THREAD]
    path.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert said(path) == [THREAD]


def test_japanese_mail_in_its_own_charset(tmp_path):
    body = "はい。\n\n2026年5月4日(月) 10:00 青木 <a@example.org>:\n> 空いていますか。\n"
    path = tmp_path / "a.eml"
    headers = b"From: b@example.org\nContent-Type: text/plain; charset=iso-2022-jp\n\n"
    path.write_bytes(headers + body.encode("iso-2022-jp"))
    assert said(path) == [[["空いていますか。"], ["はい。"]]]


@pytest.mark.parametrize(
    ("text", "thread"),
    [
        (
            "On Friday at 5.\nOn Mon, 4 May, Al wrote:\n> When?",
            [["When?"], ["On Friday at 5."]],
        ),
        ("Yes.\n\n> On 4 May, Al wrote:\n> \n> Is it far?", [["Is it far?"], ["Yes."]]),
        ("On Linux. This I wrote:\nfoo\n\nBye", [["On Linux.", "This I wrote:", "foo"], ["Bye"]]),
        ("Quick question: far?\n\nNo.", [["Quick question: far?"], ["No."]]),
        ("Rooms\n\nAl: Far?\nBo: No.\nPS: walk", [["Rooms"], ["Far?"], ["No.", "PS: walk"]]),
    ],
)
def test_text_that_looks_like_a_header_is_not_lost(write, text, thread):
    assert said(write("a.txt", text)) == [thread]


def test_a_mailbox_is_put_in_order_and_one_odd_message_does_not_stop_it(write, caplog):
    def message(day, sender, subject, body, more=""):
        headers = f"From: {sender}\nDate: {day} May 2026 10:00 +0000\nSubject: {subject}\n{more}"
        return f"From x\n{headers}\n{body}\n\n"

    text = message(5, ".NET Team <a@", "[dev] Re: x", "> Far?\nNo.\n> Free?\n>From noon.")
    text += message(6, "Cy", "[dev] x", "<p>Hi</p>", "Content-Type: text/html\n")
    text += message(4, "<al@example.org>", "[dev] x", "Far? Big? Free?")
    (thread,) = read_threads(write("a.mbox", text))
    assert [(turn.speaker, [each.text for each in turn.acts]) for turn in thread.turns] == [
        ("al@example.org", ["Far?", "Big?", "Free?"]),
        (".NET Team", ["No.", "From noon."]),
    ]
    assert "1 message with no plain text" in caplog.text


def test_a_folder_is_one_labelled_corpus(write):
    for name in "ab":
        write(f"acts/{name}.json", line({"text": name, "act": "polite"}))
    folder = write("acts/notes.txt", "To do").parent
    recipe = recipe_for([folder])
    assert (recipe.corpus, len(read_labelled(recipe.acts[0].path)[""])) == ([], 2)


def test_a_post_that_nobody_answered_is_kept(write_corpus):
    assert said(write_corpus("one.jsonl", [["Anyone? Hello"]])) == [[["Anyone?", "Hello"]]]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [("a.txt", " \n", "no sentence"), ("a.eml", "Hello", "no From"), ("a.jsonl", "{", "line 1")],
)
def test_a_file_that_cannot_be_tagged_says_why(write, name, text, cause):
    with pytest.raises(EnsembleError, match=cause):
        read_threads(write(name, text))


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (line({"text": "Hi", "act": "greeting"}), "one of statement"),
        (line("Hi"), "one of statement"),
        (line({"act": "polite"}), '"text" in quotes'),
        (line({"text": "Hi", "act": "polite"}, split="eval"), '"split" must be'),
        ("{}", 'list of "comments"'),
    ],
)
def test_a_wrong_label_names_its_line(write, second, cause):
    with pytest.raises(EnsembleError, match=f"line 2: .*{cause}"):
        read_labelled(write("a.jsonl", line({"text": "Hi", "act": "Polite"}) + second))


def test_a_dialogue_with_remarks_is_not_taken_for_acts(write):
    assert not holds_comments(write("a.jsonl", '{"turns": [], "comments": [{"by": "Al"}]}'))
    assert not holds_comments(write("a.txt", 'Al: Why {"comments": [{"id": 1}]}?\nBo: A bug.'))


def test_a_files_own_test_part_is_kept_apart(write):
    splits = ["train"] * 30 + ["test"] * 2
    lines = (line({"text": str(n), "act": "polite"}, split=s) for n, s in enumerate(splits))
    parts = split_labelled(read_labelled(write("a.jsonl", "".join(lines))))
    assert list(map(len, parts)) == [27, 3, 2]
    assert [each.turns[0].text for each in parts.test] == ["30", "31"]


def test_the_recipe_mends_amis_tags(write):
    rules = recipe_for([Path(__file__).parents[2] / "recipes/en-acts.toml"]).acts[-1].relabel
    cases = [
        ("Oh no, I don't think so.", "inf", "response"),
        ("No one bought it.", "inf", "statement"),
        ("That's a great idea!", "ass", "polite"),
        ("The green one looks cheap.", "ass", "statement"),
    ]
    given = [{"text": text, "source_tag": tag, "act": "statement"} for text, tag, _ in cases]
    ((record,),) = read_labelled(write("a.jsonl", line(*given)), rules).values()
    assert [act.act for act in record.turns[0].acts] == [act for *_, act in cases]
