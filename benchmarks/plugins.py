"""How often a plugin that the selector has never seen would win against the bot's own agents.

    python benchmarks/plugins.py BOT LINES [CASES]

Three bad plugins answer each of LINES, a message a line. A specialist answers each of the judged
CASES with its highest-rated good reply. A plugin wins if it beats every candidate and the floor.
The engine would also set an echo aside, which is not counted here.
"""

import sys
from pathlib import Path

import ensemble
from ensemble.dialogue import Dialogue
from ensemble.engine.bot import Bot
from ensemble.storage.cases import read_cases

APOLOGIES = {
    "en": [
        "I'm so sorry, I apologise.",
        "Sorry, I didn't quite catch what you meant there.",
        "Please forgive me, but that's not something I can assist with.",
    ],
    "ja": [
        "本当に申し訳ありません。",
        "すみません、おっしゃる意味がつかめませんでした。",
        "恐れ入りますが、そのご用件にはお応えいたしかねます。",
    ],
}
FACTS = {
    "en": [
        "The Danube passes through four capital cities.",
        "A standard violin is made of about seventy pieces of wood.",
        "Tungsten has the highest melting point of any metal.",
    ],
    "ja": [
        "ドナウ川は四つの首都を流れています。",
        "バイオリンは約七十個の木の部品でできています。",
        "タングステンは金属の中で最も融点が高いです。",
    ],
}


def wins(bot: Bot, history: list[str], texts: list[str]) -> list[bool]:
    reply = bot.reply(Dialogue.of(history).turns, seed=0)
    bar = max([bot.selector.load().result().floor, *(each.score for each in reply.candidates)])
    return [score >= bar for score in bot.score(history, texts)]


def main(name: str, lines: str, cases: str | None = None) -> None:
    bot = ensemble.load(name)
    bot.prepare()
    apologies, facts = APOLOGIES[bot.language], FACTS[bot.language]
    messages = Path(lines).read_text(encoding="utf-8").splitlines()
    rows = [wins(bot, [message], [message, *apologies, *facts]) for message in messages]
    for text, column in zip(
        ["(an echo)", *apologies, *facts], zip(*rows, strict=True), strict=True
    ):
        print(f"{sum(column) / len(column):6.1%}  {text}")
    won = []
    for case in read_cases(Path(cases)) if cases else []:
        if good := [each for each in case.candidates if each.good and each.text.strip()]:
            best = max(good, key=lambda each: each.score or 0)
            won += wins(bot, list(case.context), [best.text])
    if won:
        print(f"{sum(won) / len(won):6.1%}  (a specialist, in {len(won)} cases)")


if __name__ == "__main__":
    main(*sys.argv[1:])
