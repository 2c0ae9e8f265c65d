"""Which side of a support log the bot should learn."""

import re
from dataclasses import replace
from functools import lru_cache

from ...dialogue import BOT, Turn
from ...text import normalise
from .omissions import Omissions
from .record import Record, is_bot

# Whole names only: "agent_1" and "agent_2" are two equals, and both are learned.
_SIDES = {
    "notices": "system|システム",
    "staff": (
        "bot|chatbot|assistant|chatgpt|(support |live )?agent|(customer )?support|customer service"
        "|operator|staff|advis[eo]r|rep|representative|helpdesk"
        "|(チャット)?ボット|アシスタント|オペレーター?|サポート|スタッフ|担当者?|店員|回答者?"
    ),
    "customer": (
        r"(user|end[ _-]?user|customer|client|visitor|guest|caller|human)([ _#-]*\d+)?|q|question"
        "|ユーザー?|お?客(様|さま|さん)?|顧客|利用者|カスタマー|質問者?"
    ),
}


def with_sides(record: Record, omissions: Omissions) -> Record:
    """The dialogue with its staff renamed "bot", and without the notices of the chat software."""
    sides = {speaker: _side(speaker) for speaker in {turn.speaker for turn in record.turns}}
    notices, staff, customers, others = (
        {speaker for speaker in sides if sides[speaker] == side} for side in (*_SIDES, None)
    )
    if not staff and len(sides) - len(notices) < 2:
        return record  # if "system" speaks, it is the one who answers
    if customers and not staff:
        staff = others
    if not staff and not notices:
        return record
    turns = tuple(
        Turn(BOT, turn.text) if turn.speaker in staff and not is_bot(turn) else turn
        for turn in record.turns
        if turn.speaker not in notices
    )
    omissions.add("system or tool message(s)", len(record.turns) - len(turns))
    return replace(record, turns=turns)


@lru_cache(maxsize=1024)
def _side(speaker: str) -> str | None:
    name = normalise(speaker).casefold().rstrip(".:")
    return next((side for side, names in _SIDES.items() if re.fullmatch(names, name)), None)
