import gzip
import json
import subprocess
import sys

import pytest

from ensemble import EnsembleError
from ensemble.storage.corpus import corpus_files, read_corpus, reader

PAIRS = [[("Open, today?", "No")], [("営業時間は？", "10:30")]]
CSV = """\
dialogue_id,speaker,text
1,user,"Open, today?"
1,bot,No
2,user,営業時間は？
2,bot,10:30
"""


def chat(*messages):
    return {"messages": [{"role": role, "content": content} for role, content in messages]}


CHATS = [chat(("user", query), ("assistant", reply)) for [(query, reply)] in PAIRS]
SAMPLES = {
    "chats.jsonl": "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in CHATS),
    "chats.json": json.dumps(CHATS, ensure_ascii=False, indent=2),
    "wrapped.json": json.dumps({"dialogues": CHATS}, ensure_ascii=False),
    "messages.csv": CSV,
    "pairs.tsv": "質問\t回答\nOpen, today?\tNo\n営業時間は？\t10:30\n",
    "excel.txt": "Question\tAnswer\nOpen, today?\tNo\n営業時間は？\t10:30\n",
    "bot.yml": "conversations:\n- - Open, today?\n  - No\n- - 営業時間は？\n  - 10:30\n",
    "typed.txt": "Ann Lee: Open, today?\nBob: No\n\n太郎：営業時間は？\n花子：10:30\n",
}


def exchanges(path):
    return [list(record.exchanges()) for record in read_corpus(path)]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_every_format_gives_the_same_dialogues_however_it_is_saved(
    tmp_path, name, encoding, newline
):
    data = SAMPLES[name].replace("\n", newline).encode(encoding)
    (tmp_path / name).write_bytes(data)
    (tmp_path / f"{name}.gz".upper()).write_bytes(gzip.compress(data))
    assert exchanges(tmp_path) == PAIRS * 2


@pytest.mark.parametrize(
    ("text", "encoding", "remark"),
    [
        ("It’s a café", "cp1252", "Windows-1252"),
        ("£5 ©", "cp1252", "Windows-1252"),
        ("はい", "cp932", "Shift_JIS"),
        ("今日は疲れましたね。少し休んでから、駅まで歩きましょう。", "euc_jp", "EUC-JP"),
        ("€5 ™", "utf-8", ""),
        ("Plain", "ascii", ""),
    ],
)
def test_a_short_file_is_decoded_and_a_guess_is_told(tmp_path, caplog, text, encoding, remark):
    (tmp_path / "a.txt").write_bytes(f"A: Hi\nB: {text}\n".encode(encoding))
    assert exchanges(tmp_path) == [[("Hi", text)]]
    assert remark in caplog.text if remark else not caplog.text


def test_the_encoding_may_show_only_on_the_last_line(tmp_path):
    text = f"A: {'Hello ' * 50_000}\nB: 少し休みましょう"
    (tmp_path / "a.txt").write_bytes(text.encode("cp932"))
    assert exchanges(tmp_path)[0][0][1] == "少し休みましょう"


@pytest.mark.parametrize(
    "text",
    [
        CSV.replace(",", ";").replace("Open;", "Open,"),
        CSV.replace("dialogue_id,speaker,text", " Conversation ID , ROLE,Message"),
        CSV.replace("dialogue_id,speaker,text", "会話ＩＤ,発言者,発言内容"),
        CSV.replace("dialogue_id", "id"),
        CSV.replace("1,bot", ",bot").replace("2,bot", ",bot"),
        CSV.replace("2,user", "dialogue_id,speaker,text\n2,user"),
        CSV.replace("Open, ", "\x1b[32mOpen,\xa0"),
        "Chat export, May\n\n" + CSV.replace("\n", "\n,,\n\n"),
        "session,turn,name,role,text\n1,2,X,bot,No\n2,1,Y,user,営業時間は？\n"
        '2,2,X,bot,10:30\n1,1,Z,user,"Open, today?"',
    ],
)
def test_an_untidy_table_gives_the_same_dialogues(write, text):
    assert exchanges(write("a.csv", text)) == PAIRS


def test_a_table_with_the_newest_row_first_is_turned_round(write):
    rows = "2024/05/01 10:01,A,c\n2024/05/01 10:00,B,b\n2024/05/01 10:00,A,a"
    assert exchanges(write("a.csv", f"time,speaker,text\n{rows}")) == [[("a", "b"), ("b", "c")]]


def test_a_tsv_need_not_quote_its_quotes(write):
    assert exchanges(write("a.tsv", 'q\ta\nWho?\t"Me" I said\n')) == [[("Who?", '"Me" I said')]]


@pytest.mark.parametrize("text", ["Rule one: rest", 'He said: "go"', "Like so:", "[laughs]", "~"])
def test_yaml_text_stays_as_typed(write, text):
    path = write("a.yml", f"conversations:\n- - Hi\n  - {text}\n  # the end\n")
    assert exchanges(path) == [[("Hi", text)]]


def test_a_typed_transcript_has_headings_time_stamps_and_long_turns(write, caplog):
    reply = "Try this:\nStep 1: visit\nhttps://example.com\nat 10:30"
    text = f"Chat log\nDate: May 1\n[10:29] Ann: Help\n[10:30] Bob: {reply}\n---\nA:x\nB:\ny\n"
    assert exchanges(write("a.txt", text)) == [[("Help", reply)], [("x", "y")]]
    assert "2 lines with no speaker" in caplog.text


def test_a_double_spaced_transcript_is_one_dialogue(write):
    assert exchanges(write("a.txt", "A: a\n\nB: b\n\nA: c")) == [[("a", "b"), ("b", "c")]]


@pytest.mark.parametrize(
    ("speakers", "replies"),
    [
        (["Customer", "Agent", "Customer", "Agent"], "bd"),
        (["Support", "Ann", "Support", "Ann"], "c"),
        (["Visitor 12", "Sarah", "Visitor 12", "Tom"], "bd"),
        (["お客様", "オペレーター", "お客様", "オペレーター"], "bd"),
        (["customer", "System", "agent", "customer"], "c"),
        (["user", "system", "user", "system"], "bd"),
        (["agent_1", "agent_2", "agent_1", "agent_2"], "bcd"),
        (["user1", "user2", "user1", "user2"], "bcd"),
        (["AI", "AB", "AI", "AB"], "bcd"),
    ],
)
def test_the_staff_side_of_a_support_log_is_learned(write, speakers, replies):
    text = "\n".join(f"{speaker}: {text}" for speaker, text in zip(speakers, "abcd", strict=True))
    [found] = exchanges(write("a.txt", text))
    assert "".join(reply for _, reply in found) == replies


def test_one_warning_counts_all_that_is_left_out(write, tmp_path, caplog):
    parts = [{"type": "text", "text": "Look"}, {"type": "image_url"}]
    values = chat(("system", "Be kind"), ("user", parts), ("tool", "7"), ("assistant", "A cat"))
    values["messages"].insert(2, {"role": "assistant", "content": None, "tool_calls": [{}]})
    write("a.json", json.dumps([values, chat(("user", "Hello?"), ("assistant", None))]))
    write("b.png", "")
    assert exchanges(tmp_path) == [[("Look", "A cat")]]
    assert caplog.messages == [
        f"{tmp_path}: left out 3 system or tool messages, 1 attachment, 1 empty turn, "
        "1 dialogue with no reply, 1 other file (b.png)."
    ]


def test_a_clone_of_real_persona_chat_is_read_from_its_root(write, tmp_path, caplog):
    said = [{"interlocutor_id": "AA", "text": "やあ"}, {"interlocutor_id": "AB", "text": "どうも"}]
    dialogue = {"dialogue_id": 1, "interlocutors": ["AA", "AB"], "utterances": said}
    write("real_persona_chat/dialogues/00001.json", json.dumps(dialogue, indent=4))
    write("real_persona_chat/interlocutors.json", '{"AA": {"persona": []}}')
    write("llm_dialogue_system/GPT-4.json", '[{"utterances": [{"interlocutor": "user"}]}]')
    for name in ["README.md", "LICENSE.txt", ".git/a.json", "requirements.txt"]:
        write(name, "Anything")
    assert exchanges(tmp_path) == [[("やあ", "どうも")]]
    assert "6 other files" in caplog.text
    assert tmp_path / ".git/a.json" not in corpus_files(tmp_path)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "Hi,Hello\n", "line 1: expected a header"),
        ("a.csv", "Title\nspeaker,text,message\nA,b,c", 'line 2: "text" and "message"'),
        ("a.csv", "user,message,response\na,b,c", "line 1: a row could be"),
        ("a.csv", "ref,speaker,text\n1,A,b", 'line 1: .*"dialogue_id".*"ref"'),
        ("a.csv", 'q,a\n"x\ny",z\nWell, yes,no', "line 4: there are more cells"),
        ("a.csv", 'q,a\nx,y\n"x,y\nx,y', "line 3: a quote"),
        ("a.csv", "speaker,text\nA,x\n,y", "line 3: .*no speaker"),
        ("a.yml", "conversations:\n- - Hi\n  - a: b: c", "line 3: .*quotes"),
        ("a.yml", "conversations:\n- - Hi\n  - Yes\n- Alone", "line 4: a conversation"),
        ("a.json", '[\n{"turns": []},\n]', "line 3: .*JSON"),
        ("a.json", '[{"turns": []}, 5]', "dialogue 2 .*line 1"),
        ("a.json", "[" * 5000, "line 1: .*nested"),
        ("a.jsonl", '{"turns": [\n{"turns": []}\n', "line 1: .*JSON"),
        ("a.txt", "\nIt was a dark night.", 'line 2: .*"Name: text"'),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_ambiguous_is_refused_with_its_place(write, tmp_path, name, text, message):
    write(name, text)
    with pytest.raises(EnsembleError, match=f"{name}, {message}"):
        exchanges(tmp_path)


def test_a_broken_file_stops_a_folder_of_good_ones(write, tmp_path):
    write("a.csv", CSV)
    (tmp_path / "b.csv.gz").write_bytes(gzip.compress(CSV.encode())[:-12])
    with pytest.raises(EnsembleError, match=r"Cannot read .*b\.csv\.gz"):
        exchanges(tmp_path)


def test_a_workbook_is_not_text(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(b"PK\3\4" + bytes(range(256)))
    with pytest.raises(EnsembleError, match="save it as CSV"):
        exchanges(tmp_path / "a.xlsx")


def test_the_size_limit_holds_after_unzipping(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_MEGABYTES", 1)
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(b"\n" * 1_000_001))
    with pytest.raises(EnsembleError, match="over 1 MB"):
        exchanges(tmp_path)


def test_importing_the_reader_loads_no_parser():
    code = "import sys, ensemble.storage.corpus; assert not {'yaml', 'chardet'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
