"""The `faq` agent on CLINC150, with the first ten training questions of each intent.

    python benchmarks/faq.py clinc150.json.gz [val|test] [SEED]

With a seed, the ten are drawn at random.
"""

import csv
import gzip
import json
import sys
import tempfile
from pathlib import Path
from random import Random
from time import perf_counter

import ensemble

QUESTIONS = 10


def main(file: str, part: str = "test", seed: str | None = None) -> None:
    data = json.loads(gzip.decompress(Path(file).read_bytes()))
    if seed:
        Random(seed).shuffle(data["train"])
    intents: dict[str, list[str]] = {}
    for question, intent in data["train"]:
        intents.setdefault(intent, []).append(question)
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "faq.csv").open("w", encoding="utf-8", newline="") as table:
            rows = [(each, intent) for intent in intents for each in intents[intent][:QUESTIONS]]
            csv.writer(table).writerows([("question", "answer"), *rows])
        Path(folder, "bot.toml").write_text('agents.faq.files = ["faq.csv"]', encoding="utf-8")
        faq = ensemble.load(folder, only=["faq"]).agents[0].built()

    def answers(name: str) -> list[tuple[object, str]]:
        return [(faq.respond(ensemble.Dialogue.of([text])), intent) for text, intent in data[name]]

    start = perf_counter()
    inside, outside = answers(part), answers(f"oos_{part}")
    milliseconds = 1000 * (perf_counter() - start) / (len(inside) + len(outside))
    print(f"right {sum(a == intent for a, intent in inside) / len(inside):.1%}")
    print(f"wrong {sum(a not in (intent, None) for a, intent in inside) / len(inside):.1%}")
    print(f"out of scope, declined {sum(a is None for a, _ in outside) / len(outside):.1%}")
    print(f"{milliseconds:.0f} ms a question")


if __name__ == "__main__":
    main(*sys.argv[1:])
