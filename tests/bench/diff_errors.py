"""How often `ctrace diff` is wrong about real runs of Duktape, five a side."""
import itertools
import json
import random
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from typing import Iterator, Sequence

from common import CTRACE, DUKTAPE, ORDERS, PLUGIN, WORKLOADS, Row, build, record, remove, run

MORE_FMOD = WORKLOADS / "more_fmod.c"
# Calls of fmod() for each hundred that the script needs. They make it the hottest function.
BUILDS = {"js-fmod": 400, "js-more-fmod": 460}
SIZE = 750
RUNS = 5
# A set is five turns, each of which records the first build twice and then the second.
TURN = ("js-fmod", "js-fmod", "js-more-fmod")
SETS = 10
SAME_PER_SET = 10


def trace(turn: int, place: int) -> str:
    return f"scratch-{turn}-{place}"


def compare(places: Sequence[tuple[int, int]]) -> dict:
    """Takes the places of each turn's old and new run."""
    old, new = ([trace(turn, pair[side]) for turn, pair in enumerate(places)] for side in (0, 1))
    answer = json.loads(run([CTRACE, "diff", "--format=json", *old, "--vs", *new], capture=True))
    if not answer["paired"]:
        raise SystemExit("diff did not see that the runs were taken in turn")
    return answer


def compare_set(chooser: random.Random) -> tuple[list[dict], list[dict]]:
    """The comparisons of identical builds, and those of different builds."""
    for turn in range(RUNS):
        for place, program in enumerate(TURN):
            run(record(f"./{program}", ORDERS, SIZE, output=trace(turn, place)))
    # Swapping both sides gives the same comparison, so the first turn keeps its order.
    splits = [((0, 1), *rest) for rest in itertools.product([(0, 1), (1, 0)], repeat=RUNS - 1)]
    with ThreadPoolExecutor(2) as pool:
        same = list(pool.map(compare, chooser.sample(splits, SAME_PER_SET)))
        different = list(pool.map(compare, [[(place, 2)] * RUNS for place in (0, 1)]))
    remove("scratch")
    return same, different


def changed(answer: dict) -> list[dict]:
    return [each for each in answer["functions"] if each["verdict"] != "noise"]


def duktape() -> Iterator[Row]:
    build({name: [PLUGIN, "-Dfmod=more_fmod", f"-DFMOD_PERCENT={percent}", MORE_FMOD, *DUKTAPE]
           for name, percent in BUILDS.items()})
    chooser = random.Random(1)
    sets = [compare_set(chooser) for _ in range(SETS)]
    same, different = ([answer for each in sets for answer in each[kind]] for kind in (0, 1))

    alarms = sum(bool(changed(answer)) for answer in same)
    yield Row("`diff`, Duktape against itself: comparisons with a changed function",
              f"{alarms} of {len(same)}", "at most 10", alarms <= 10,
              f"{median(len(answer['functions']) for answer in same):.0f} functions; the whole run "
              f"changed in {sum(answer['verdict'] == 'changed' for answer in same)}. They are not "
              f"independent: each of {SETS} sets of {RUNS} pairs of recordings is divided into "
              f"sides in {SAME_PER_SET} ways")

    hot = [(each, answer) for answer in different for each in answer["functions"]
           if each["name"] == "fmod"]
    found = sum(each["verdict"] == "changed" and each["change"] > 0 for each, _ in hot)
    others = sum(any(each["name"] != "fmod" for each in changed(answer)) for answer in different)
    yield Row("`diff`, Duktape with 15% more calls of `fmod`: comparisons that find it",
              f"{found} of {len(different)}", "18", found >= 18,
              f"it is sampled, has {median(each['old'] / whole['old'] for each, whole in hot):.0%} "
              f"of {median(answer['old'] for answer in different) / 1e9:.1f} s, and grew by "
              f"{median(each['change'] / each['old'] for each, _ in hot):.1%}; {others} name other "
              f"functions, such as its caller. Each of {SETS} sets of new recordings serves twice, "
              "against the old ones of the row above")
