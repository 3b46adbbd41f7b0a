"""Merges the tables of several runs of the benchmark into medians with their ranges."""
import re
import sys
from pathlib import Path

NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?")
MISSED = re.compile(r"\*\*(.*), missed\*\*")


def rows_of(path: str) -> list[list[str]]:
    lines = [line for line in Path(path).read_text().splitlines() if line.startswith("| ")]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines[1:]]


def numbers_in(cell: str) -> list[float]:
    return [float(number.replace(",", "")) for number in NUMBER.findall(cell)]


def merge(cells: list[str]) -> str:
    ordered = sorted((MISSED.sub(r"\1", cell) for cell in cells), key=numbers_in)
    misses = sum(bool(MISSED.fullmatch(cell)) for cell in cells)
    text = ordered[len(ordered) // 2]
    if ordered[0] != ordered[-1]:
        text += f" ({ordered[0]} to {ordered[-1]})"
    return f"**{text}, missed in {misses} of {len(cells)}**" if misses else text


def main(paths: list[str]) -> None:
    runs = [rows_of(path) for path in paths]
    if len({tuple(row[0] for row in rows) for rows in runs}) != 1:
        sys.exit("scripts/bench: --merge needs saved runs that have the same rows")
    print("| Measure | Median (range) | Must | Aim |\n|---|---|---|---|")
    for rows in zip(*runs):
        measure, _, must, aim, _ = rows[0]
        print(f"| {measure} | {merge([row[1] for row in rows])} | {must} | {aim} |")


if __name__ == "__main__":
    main(sys.argv[1:])
