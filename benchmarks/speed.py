"""Time `ensemble chat` as a user meets it: `python benchmarks/speed.py BOT LINES`.

LINES is a text file with a message a line. The encoder must have been downloaded.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pexpect


def main(bot: str, lines: str) -> None:
    command = [sys.executable, "-m", "ensemble", "chat", "--bot", bot]
    messages = Path(lines).read_text(encoding="utf-8")

    def piped(text: str) -> tuple[float, list[dict[str, float]]]:
        start = time.perf_counter()
        result = subprocess.run(
            [*command, "--json"], input=text, capture_output=True, encoding="utf-8", check=True
        )
        return time.perf_counter() - start, [json.loads(x) for x in result.stdout.splitlines()]

    with tempfile.TemporaryDirectory() as os.environ["ENSEMBLE_CACHE"]:
        first = messages.splitlines()[0]
        print(f"first reply, indexing first  {piped(first)[0]:.1f} s")
        print(f"first reply                  {piped(first)[0]:.1f} s")
        times = [reply["ms"] for reply in piped(messages)[1]]
        print(f"a turn, median               {statistics.median(times):.0f} ms")
        print(f"a turn, 95th percentile      {statistics.quantiles(times, n=20)[-1]:.0f} ms")
        start = time.perf_counter()
        with pexpect.spawn(command[0], command[1:]) as terminal:
            terminal.expect_exact("you>")
            print(f"the prompt appears           {time.perf_counter() - start:.2f} s")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss  # kilobytes, on Linux
    print(f"peak memory                  {peak / 1e6:.1f} GB")


if __name__ == "__main__":
    main(*sys.argv[1:])
