"""The numbers. None of them is a selector's score, which would make a rival its own judge."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from ..dialogue import Language
from ..reply import Failure, Reply
from ..text import asks, fingerprint, words
from .run import Run

OUTCOMES = ("won", "lost", "abstained", "failed", "unasked")
"""A turn ends in exactly one of these for each agent."""

Measures = dict[str, float | None]
"""None where there is nothing to measure."""


@dataclass(frozen=True, slots=True)
class Tally:
    """How an agent fared. The times are of the turns on which it was asked."""

    shares: dict[str, float]
    median_ms: float | None
    max_ms: float | None


def tally(run: Run, agent: str) -> Tally:
    replies = [exchange.reply for exchange in run.exchanges]
    outcomes = [_outcome(reply, agent) for reply in replies]
    times = [each.ms for reply in replies for each in reply.attempts if each.agent == agent]
    return Tally(
        {outcome: outcomes.count(outcome) / len(outcomes) for outcome in OUTCOMES},
        median(times) if times else None,
        max(times, default=None),
    )


def _outcome(reply: Reply, agent: str) -> str:
    attempt = next((each for each in reply.attempts if each.agent == agent), None)
    if attempt is None:
        return "unasked"
    if reply.agent == agent:
        return "won"
    return "failed" if attempt.failed else "lost" if attempt.answered else "abstained"


def failures(runs: Iterable[Run]) -> Counter[Failure]:
    """On how many turns each thing went wrong."""
    return Counter(error for run in runs for each in run.exchanges for error in each.reply.errors)


def measure(run: Run, language: Language) -> Measures:
    """What the bot's replies are like, and how near they come to the true ones."""
    exchanges = run.exchanges
    pairs = [[(each.message.text, each.reply.text) for each in talk] for talk in run.conversations]
    return _style(pairs, language) | {
        "fallback": _mean(each.reply.agent is None for each in exchanges),
        "overlap": _mean(
            word_f1(words(each.reply.text, language), words(each.true_reply, language))
            for each in exchanges
            if each.true_reply is not None
        ),
        "prefers_true": _mean(e.prefers_true for e in exchanges if e.prefers_true is not None),
    }


def measure_corpus(run: Run, language: Language) -> Measures:
    """What the true replies are like."""
    pairs = [
        [(each.message.text, each.true_reply) for each in talk if each.true_reply is not None]
        for talk in run.conversations
    ]
    return _style(pairs, language)


def _style(conversations: Sequence[Sequence[tuple[str, str]]], language: Language) -> Measures:
    """Each conversation is a list of (message, reply)."""
    pairs = [pair for conversation in conversations for pair in conversation]
    texts = [reply for _, reply in pairs]
    replies = [words(text, language) for text in texts]
    messages = [set(words(message, language)) for message, _ in pairs]
    return {
        "repeats": _mean(
            seen for talk in conversations for seen in _seen_before(reply for _, reply in talk)
        ),
        "reused": _mean(_seen_before(texts)),
        "echo": _mean(
            word in message
            for message, reply in zip(messages, replies, strict=True)
            for word in reply
        ),
        "distinct_1": distinct(replies, 1),
        "distinct_2": distinct(replies, 2),
        "words": _mean(map(len, replies)),
        "questions": _mean(map(asks, texts)),
    }


def distinct(replies: Iterable[Sequence[str]], n: int) -> float | None:
    """Different n-grams over all n-grams (distinct-n). None spans two replies."""
    grams = [tuple(reply[i : i + n]) for reply in replies for i in range(len(reply) - n + 1)]
    return len(set(grams)) / len(grams) if grams else None


def word_f1(reply: Sequence[str], truth: Sequence[str]) -> float:
    shared = (Counter(reply) & Counter(truth)).total()
    return 2 * shared / (len(reply) + len(truth)) if shared else 0.0


def _seen_before(texts: Iterable[str]) -> list[bool]:
    first: dict[str, int] = {}
    return [first.setdefault(fingerprint(text), i) < i for i, text in enumerate(texts)]


def _mean(values: Iterable[float]) -> float | None:
    return fmean(listed) if (listed := list(values)) else None
