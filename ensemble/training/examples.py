"""The selector's examples: real turns, with what the agents would have said instead."""

import json
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from time import monotonic
from typing import Any, NamedTuple
from zlib import crc32

from ..dialogue import Dialogue
from ..engine.answers import as_texts
from ..engine.bot import Bot
from ..engine.member import Member
from ..evaluation.next_turn import HISTORY
from ..parts import Agent
from ..storage.cases import Case
from ..storage.corpus import Record, as_line, read_corpus
from ..storage.files import write_atomically
from ..text.masking import mask
from .data import Data, Share
from .plan import SELECTOR
from .team import team

BEST, PASSABLE, WRONG = 2, 1, 0
AT_ONCE = 32
_FOLDS = 5


class Example(NamedTuple):
    history: Sequence[str]
    """The last turns, ending with the query."""
    gold: str
    candidates: Sequence[str]
    group: str
    grades: Mapping[str, int] | None = None
    """For a judged case, how good each of its replies is. Its `candidates` are the wrong ones."""

    def texts(self) -> tuple[str, ...]:
        return (*self.history, self.gold, *self.candidates)


class Examples(NamedTuple):
    train: list[Example]
    validation: list[Example]


def selector_examples(bot: Bot, data: Data, scratch: Path, deadline: float) -> Examples:
    """Making them may take a third of the time."""
    examples = Examples([], [])
    end = monotonic() + (deadline - monotonic()) / 3
    for share, made in made_once(_examples, bot, data, scratch / "examples", end):
        train, validation = ([Example(*e) for e in each] for each in made)
        examples.train.extend(train * share.corpus.readings(SELECTOR))
        examples.validation.extend(validation)
    for entry, cases in data.cases.items():
        for case in cases:
            if example := _judged(case, str(entry.path)):
                # By its dialogue, where an id such as "12/3" names one.
                if crc32(case.id.partition("/")[0].encode()) % 10:
                    examples.train.extend([example] * entry.times)
                else:
                    examples.validation.append(example)
    return examples


def made_once(
    make: Callable[[Bot, Share, float], Any], bot: Bot, data: Data, stem: Path, end: float
) -> Iterator[tuple[Share, Any]]:
    """What `make` gives for each of the selector's corpora, as JSON that a stopped run keeps."""
    shares = [share for share in data.shares if share.corpus.readings(SELECTOR)]
    crew, began = team(bot.settings.device), monotonic()
    for number, share in enumerate(shares, 1):
        file = Path(f"{stem}-{number}.json")
        if crew.is_main_process and not file.exists():
            made = make(bot, share, began + (end - began) * number / len(shares))
            write_atomically(file, json.dumps(made).encode())
        crew.wait_for_everyone()
        yield share, json.loads(file.read_bytes())


def _judged(case: Case, group: str) -> Example | None:
    """The good replies with the highest score are the best. A `gold` reply is above them all."""
    history = [mask(text) for text in case.context if text.strip()][-HISTORY:]
    gold = (case.gold or "").strip()
    replies = [each for each in case.candidates if each.text.strip()]
    top = max((each.score or 0 for each in replies if each.good), default=0)
    grades = {mask(gold): BEST} if gold else {}
    for each in replies:
        is_best = not gold and (each.score or 0) == top
        grade = (BEST if is_best else PASSABLE) if each.good else WRONG
        text = mask(each.text)
        grades[text] = max(grade, grades.get(text, WRONG))
    best, wrong = ([text for text in grades if grades[text] == kind] for kind in (BEST, WRONG))
    return Example(history, best[0], wrong, group, grades) if history and best else None


def _examples(bot: Bot, share: Share, end: float) -> Examples:
    corpus, group = share.corpus, share.corpus.style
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
        for start in range(0, len(records), 4 * AT_ONCE):
            some = records[start : start + 4 * AT_ONCE]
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
    indexed = any(corpus in agent.table.files for agent in rivals(bot))
    for fold in [records[start::_FOLDS] for start in range(_FOLDS)] if indexed else [records]:
        agents = [without(agent, corpus, fold) for agent in rivals(bot)]
        replies = [reply for record in fold for reply in record.replies(HISTORY)]
        with bot.resources.task(f"Candidates for {corpus.name}") as report:
            for start in range(0, len(replies), AT_ONCE):
                some = replies[start : start + AT_ONCE]
                texts = [text for history, gold in some for text in (*history, gold)]
                bot.resources.encoder().keep(texts, lambda *_: None)
                dialogues = [as_dialogue(history, bot) for history, _ in some]
                answers = zip(*(agent.respond_all(dialogues) for agent in agents), strict=True)
                for (history, gold), each in zip(some, answers, strict=True):
                    candidates = dict.fromkeys(t for answer in each for t in as_texts(answer))
                    yield Example(history, gold, tuple(candidates), group)
                report(start + len(some), len(replies))
                if monotonic() > end:
                    return


def rivals(bot: Bot) -> list[Member[Agent]]:
    """Not the optional agents: an LLM would be sent thousands of the owner's dialogues."""
    return [agent for agent in bot.agents if not agent.registration.optional]


def as_dialogue(history: Sequence[str], bot: Bot) -> Dialogue:
    return replace(Dialogue.of(history, bot.language), random=Random(history[-1]))


def without(member: Member[Agent], corpus: Path, held_out: Sequence[Record]) -> Agent:
    """The agent as it would be if its files lacked these dialogues."""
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
