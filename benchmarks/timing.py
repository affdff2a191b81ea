"""Times two sides in turn, and prints a row of a Markdown table."""

import itertools
import statistics
import time
from dataclasses import dataclass

# Training that changes nothing writes nothing, so each timed run takes a new name.
NAMES = (f"run_{number}" for number in itertools.count())


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


@dataclass
class Bench:
    repeats: int
    scale: float

    def rows(self, usual):
        return int(usual * self.scale)

    def compare(self, name, ours, against, theirs, repeats=None):
        pairs = [(seconds(ours), seconds(theirs)) for _ in range(repeats or self.repeats)]
        mine, other = (statistics.median(times) for times in zip(*pairs, strict=True))
        print(f"| {name} | {mine:.3g} | {against} | {other:.3g} | {other / mine:.3g} |", flush=True)

    @staticmethod
    def heading(title):
        print(
            f"\n### {title}\n\n| nbsql | s | Against | s | Ratio |\n| --- | --: | --- | --: | --: |"
        )
