"""Many clients at once, each in a conversation of its own, against a running `ensemble serve`.

    python benchmarks/serving.py URL LINES [CLIENTS]

Each says three of LINES, a message a line.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter

from openai import OpenAI

TURNS = 3


def main(url: str, lines: str, clients: str = "32") -> None:
    client = OpenAI(base_url=url, api_key=os.environ.get("ENSEMBLE_TOKEN") or "none", max_retries=0)
    texts = Path(lines).read_text(encoding="utf-8").splitlines()

    def talk(number: int) -> list[tuple[float, int]]:
        messages, turns = [], []
        for turn in range(TURNS):
            text = texts[(number * TURNS + turn) % len(texts)]
            messages.append({"role": "user", "content": text})
            start = perf_counter()
            answer = client.chat.completions.create(model="", messages=messages)
            turns.append((perf_counter() - start, len(answer.ensemble["errors"])))
            messages.append({"role": "assistant", "content": answer.choices[0].message.content})
        return turns

    start = perf_counter()
    with ThreadPoolExecutor(int(clients)) as pool:
        turns = [turn for each in pool.map(talk, range(int(clients))) for turn in each]
    times, errors = zip(*turns, strict=True)
    print(f"{len(turns) / (perf_counter() - start):.1f} turns a second, and no request failed")
    print(f"median {median(times):.2f} s, 95th percentile {quantiles(times, n=20)[-1]:.2f} s")
    print(f"{sum(errors)} errors of agents")


if __name__ == "__main__":
    main(*sys.argv[1:])
