"""Prints the benchmarks as a Markdown table: all of them, or those named."""
import sys
from typing import Callable, Iterator

import instructions
import lttng
import reading
import recording
import truth
from common import WORK, Row, describe_machine

BENCHMARKS: dict[str, Callable[[], Iterator[Row]]] = {
    "duktape": recording.duktape,
    "calls": recording.empty_calls,
    "shapes": recording.shapes,
    "compiling": recording.compiling,
    "footprint": recording.footprint,
    "reading": reading.duktape,
    "cores": reading.cores,
    "growth": reading.growth,
    "lttng": lttng.packed,
    "agreement": truth.agreement,
    "function": truth.one_function,
    "accuracy": instructions.accuracy,
    "repeats": instructions.repeats,
    "counting": instructions.cost,
}


def main(names: list[str]) -> int:
    if not set(names) <= set(BENCHMARKS):
        print(f"the benchmarks are: {', '.join(BENCHMARKS)}", file=sys.stderr)
        return 2
    WORK.mkdir(parents=True, exist_ok=True)
    print(f"{describe_machine()}\n")
    print("| Measure | Measured | Must | Aim | |\n|---|---|---|---|---|")
    for name in names or BENCHMARKS:
        for row in BENCHMARKS[name]():
            measured = f"**{row.measured}, missed**" if row.holds is False else row.measured
            print(f"| {row.measure} | {measured} | {row.target} | {row.aim} | {row.detail} |",
                  flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
