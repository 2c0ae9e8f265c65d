"""The selector's examples: real turns, with what the agents would have said instead."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from time import monotonic
from typing import NamedTuple

from ..dialogue import Dialogue
from ..engine.answers import as_texts
from ..engine.bot import Bot
from ..engine.member import Member
from ..parts import Agent
from ..storage.corpus import Record, as_line, read_corpus
from ..storage.files import write_atomically
from .data import Data, Share
from .plan import SELECTOR
from .team import team

HISTORY = 4
_FOLDS = 5
_AT_ONCE = 32


class Example(NamedTuple):
    history: Sequence[str]
    """The last turns, ending with the query."""
    gold: str
    candidates: Sequence[str]
    group: str

    def texts(self) -> tuple[str, ...]:
        return (*self.history, self.gold, *self.candidates)


class Examples(NamedTuple):
    train: list[Example]
    validation: list[Example]


def selector_examples(bot: Bot, data: Data, scratch: Path, deadline: float) -> Examples:
    """Making them may take half of the time. Each corpus's are kept in `scratch` once made."""
    shares = [share for share in data.shares if share.corpus.readings(SELECTOR)]
    crew, began = team(bot.settings.device), monotonic()
    examples = Examples([], [])
    for number, share in enumerate(shares, 1):
        file = scratch / f"examples-{number}.json"
        if crew.is_main_process and not file.exists():
            end = began + (deadline - began) / 2 * number / len(shares)
            write_atomically(file, json.dumps(_examples(bot, share, end)).encode())
        crew.wait_for_everyone()
        train, validation = ([Example(*e) for e in each] for each in json.loads(file.read_bytes()))
        examples.train.extend(train * share.corpus.readings(SELECTOR))
        examples.validation.extend(validation)
    return examples


def _examples(bot: Bot, share: Share, end: float) -> Examples:
    corpus = share.corpus
    group = corpus.group or str(corpus.path)
    learned = [*share.reserved, *share.train][: corpus.selector_dialogues]
    answered = learned[: len(share.reserved)]
    held_out = share.validation[: max(len(learned) // 20, 100)]
    began = monotonic()
    validation = list(_encoded(bot, held_out, group, began + (end - began) / 8))
    train = list(with_candidates(bot, corpus.path, answered, group, (began + end) / 2))
    return Examples([*train, *_encoded(bot, learned[len(answered) :], group, end)], validation)


def _encoded(bot: Bot, records: Sequence[Record], group: str, end: float) -> Iterator[Example]:
    """Examples without candidates, for as many dialogues as can be encoded before `end`."""
    with bot.resources.task("Encoding the selector's dialogues") as report:
        for start in range(0, len(records), 4 * _AT_ONCE):
            some = records[start : start + 4 * _AT_ONCE]
            texts = [turn.text for record in some for turn in record.merged()]
            bot.resources.encoder().keep(texts, lambda *_: None)
            yield from (Example(*reply, (), group) for r in some for reply in r.replies(HISTORY))
            report(start + len(some), len(records))
            if monotonic() > end:
                return


def with_candidates(
    bot: Bot, corpus: Path, records: Sequence[Record], group: str, end: float
) -> Iterator[Example]:
    """Examples from `records`, which are of `corpus`.

    An agent that had a dialogue in its index would return the gold reply. So a corpus that is
    among an agent's `files` is cut into folds, each answered with an index of only the others.
    """
    indexed = any(corpus in agent.table.files for agent in bot.agents)
    for fold in [records[start::_FOLDS] for start in range(_FOLDS)] if indexed else [records]:
        agents = [_without(agent, corpus, fold) for agent in bot.agents]
        replies = [reply for record in fold for reply in record.replies(HISTORY)]
        with bot.resources.task(f"Candidates for {corpus.name}") as report:
            for start in range(0, len(replies), _AT_ONCE):
                some = replies[start : start + _AT_ONCE]
                texts = [text for history, gold in some for text in (*history, gold)]
                bot.resources.encoder().keep(texts, lambda *_: None)
                dialogues = [_dialogue(history, bot) for history, _ in some]
                answers = zip(*(agent.respond_all(dialogues) for agent in agents), strict=True)
                for (history, gold), each in zip(some, answers, strict=True):
                    candidates = dict.fromkeys(t for answer in each for t in as_texts(answer))
                    yield Example(history, gold, tuple(candidates), group)
                report(start + len(some), len(replies))
                if monotonic() > end:
                    return


def _dialogue(history: Sequence[str], bot: Bot) -> Dialogue:
    return replace(Dialogue.of(history, bot.language), random=Random(history[-1]))


def _without(member: Member[Agent], corpus: Path, held_out: Sequence[Record]) -> Agent:
    if corpus not in member.table.files:
        return member.load().result()
    unseen = {record.turns for record in held_out}
    context = member.context()
    with tempfile.TemporaryDirectory() as folder:
        rest = Path(folder, "rest.jsonl")
        lines = (as_line(record) for record in read_corpus(corpus) if record.turns not in unseen)
        rest.write_text("\n".join(lines), encoding="utf-8")
        files = [rest if file == corpus else file for file in member.table.files]
        settings = context.settings.model_copy(update={"files": files})
        return type(member.load().result()).build(replace(context, settings=settings))
