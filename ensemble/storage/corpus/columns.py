"""What the columns of a table mean, by the names that people give them."""

import re

from ...text import normalise

_NUMBERED = "(id|no|num|number|idx|index|番号)"
_DIALOGUE = (
    "(dialog(ue)?|conv(o|ersation)?|chat|session|thread|ticket|case|call|room"
    "|対話|会話|ダイアログ|チャット|セッション|スレッド|チケット|(お?問い?合わ?せ(?=id|no|番号)))"
)

# For each meaning, patterns from the surest to the least sure: "role" beats "name" beside it.
_NAMES = {
    "dialogue": [_DIALOGUE + _NUMBERED, _DIALOGUE],
    "id": ["id|no|番号"],
    "speaker": [
        "(speaker|sender|author|user)(role|type)|role|役割|ロール|(話者|発言者|送信者)(区分|種別)",
        "(speaker|sender|author)(name)?|from|who|(話者|発話者|発言者|送信者|投稿者)名?|話し手",
        "(speaker|sender|author|interlocutor|話者)id|interlocutor|participant|person|character",
        "(user)?name|user|名前|氏名|ユーザー?名?",
    ],
    "text": [
        "(message|utterance)?(text|body|content)|message|utterance|msg"
        "|(発言|発話|メッセージ)(内容|本文)?|本文|内容|テキスト",
        "line|sentence|comment|セリフ|台詞|コメント",
    ],
    "question": [
        "questions?(text)?|q|query|prompt|(user)?input|(user|customer)(message|text)"
        "|ご?質問(文|内容)?|お?問い?合わ?せ(内容)?|問い?|入力",
        "instruction|request|context|message|text|utterance|発話",
        "user|customer|human|ユーザー?|お客様",
    ],
    "answer": [
        "answers?(text)?|a|(bot|agent|assistant)?(response|reply)|output|completion"
        "|(bot|agent|assistant)(message|text)|ご?(回答|返答|応答|返信)(文|内容)?|答え?|出力",
        "bot|assistant|agent|operator|ボット|オペレーター?",
    ],
    "topic": ["topic|話題|トピック"],
    "position": [f"(turn|seq|sequence|ターン){_NUMBERED}?|(utterance|発話){_NUMBERED}|順番|発話順"],
    "time": ["timestamp|(date)?time|date|(created|sent)(at)?|(送信|発言)?(日時|時刻)|日付"],
}


def meanings(header: list[str]) -> dict[str, list[int]]:
    """The columns that best fit each meaning. More than one is a tie."""
    names = [_bare(cell) for cell in header]
    found: dict[str, list[int]] = {}
    for meaning, patterns in _NAMES.items():
        for pattern in patterns:
            if columns := [i for i, name in enumerate(names) if re.fullmatch(pattern, name)]:
                found.setdefault(meaning, columns)
    return found


def _bare(name: str) -> str:
    """The name without case, spaces, punctuation or a remark in brackets."""
    return re.sub(r"\([^()]*\)|[\W_]", "", normalise(name[:100]).casefold())
