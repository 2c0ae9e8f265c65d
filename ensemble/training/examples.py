"""The selector's examples: real turns, with what the agents would have said instead."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from ..dialogue import Dialogue
from ..engine.answers import as_texts
from ..engine.bot import Bot
from ..engine.member import Member
from ..parts import Agent
from ..storage.corpus import Record, as_line, read_corpus

_FOLDS = 5
HISTORY = 3


@dataclass(frozen=True, slots=True)
class Example:
    history: tuple[str, ...]
    """The last turns, ending with the query."""
    gold: str
    candidates: tuple[str, ...]
    group: str

    def texts(self) -> tuple[str, ...]:
        return (*self.history, self.gold, *self.candidates)


def without_candidates(records: Sequence[Record], group: str) -> list[Example]:
    replies = (reply for record in records for reply in record.replies(HISTORY))
    return [Example(history, gold, (), group) for history, gold in replies]


def with_candidates(bot: Bot, corpus: Path, records: Sequence[Record], group: str) -> list[Example]:
    """Examples from `records`, which are of `corpus`.

    An agent that had a dialogue in its index would return the gold reply. So a corpus that the
    agents index is cut into folds, and each is answered by agents that index only the others.
    """
    indexed = any(corpus in agent.table.files for agent in bot.agents)
    folds = [records[start::_FOLDS] for start in range(_FOLDS)] if indexed else [records]
    examples = []
    for fold in folds:
        agents = [_without(agent, corpus, fold) for agent in bot.agents]
        with bot.resources.task(f"Candidates for {corpus.name}") as report:
            for done, record in enumerate(fold, 1):
                for history, gold in record.replies(HISTORY):
                    candidates = _candidates(agents, Dialogue.of(history, bot.language))
                    examples.append(Example(history, gold, candidates, group))
                report(done, len(fold))
    return examples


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


def _candidates(agents: Sequence[Agent], dialogue: Dialogue) -> tuple[str, ...]:
    dialogue = replace(dialogue, random=Random(dialogue.query))
    texts = (text for agent in agents for text in as_texts(agent.respond(dialogue)))
    return tuple(dict.fromkeys(texts))
