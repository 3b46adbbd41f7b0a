"""How far reported times can be believed: against perf, and against a clock in the program."""
import collections
from statistics import median
from typing import Iterator

from common import (PLUGIN, ROOT, TRIES, Row, build, read_json, record, record_every_call, remove,
                    run)
from perf_profile import LIBRARIES, Profile, agreement_of, function_names, short_name
from programs import PLAIN
from trial import CONTENDERS, Trial

TIMED = ROOT / "tests" / "bench" / "sources" / "timed.c"
DIFFERENCES = 15


def without_waiting(trial: Trial, profile: Profile) -> Profile:
    return collections.Counter({name: amount for name, amount in profile.items()
                                if name not in trial.program.waiting})


def reported(trial: Trial, contender: str, key: str = "self_ns") -> list[Profile]:
    """A column of each try's report."""
    names = function_names(trial.program.name + PLAIN)
    profiles = []
    for functions in trial.functions[contender]:
        profile: Profile = collections.Counter()
        for function in functions:
            name = names.get(function["name"], function["name"])
            is_library = function.get("library") and name not in trial.program.waiting
            profile[LIBRARIES if is_library else name] += function.get(key, 0)
        profiles.append(without_waiting(trial, profile))
    return profiles


def reference(trial: Trial) -> Profile:
    one, other = trial.references
    return without_waiting(trial, one + other)


def sums(trial: Trial, contender: str) -> list[float]:
    """Each try's self times against its plain run, both without the functions that wait."""
    share = 1.0
    if trial.program.waiting:
        samples = sum(profile.total() for profile in trial.references)
        share = reference(trial).total() / samples
    return [profile.total() / (share * seconds * 1e9)
            for profile, seconds in zip(reported(trial, contender), trial.seconds("plain"))]


def agreement_row(trial: Trial, contender: str, must: int, aim: int) -> Row:
    theirs = reference(trial)
    scores = [agreement_of(ours, theirs) for ours in reported(trial, contender)]
    score = median(scores)
    return Row(f"{trial.program.title}, agreement with perf, {CONTENDERS[contender].title}",
               f"{score:.1f}%", f"{must}%", score >= must,
               f"tries from {min(scores):.0f}% to {max(scores):.0f}%; the run takes "
               f"{median(trial.ratios(contender)):.2f}x and its times add up to "
               f"{median(sums(trial, contender)):.2f}x the plain run", f"{aim}%")


def own_part(profile: Profile) -> Profile:
    return profile - collections.Counter({LIBRARIES: profile[LIBRARIES]})


def agreement(trial: Trial) -> Iterator[Row]:
    ours, theirs = reported(trial, "record"), reference(trial)
    score = median(agreement_of(own_part(each), own_part(theirs)) for each in ours)
    share = median(each[LIBRARIES] / each.total() for each in ours)
    yield Row(f"{trial.program.title}, agreement with perf, without the libraries", f"{score:.1f}%",
              "", None, f"they have {share:.0%} of the time, and "
              f"{theirs[LIBRARIES] / theirs.total():.0%} by perf")
    yield agreement_row(trial, "record", 88, 95)
    one, other = (without_waiting(trial, profile) for profile in trial.references)
    yield Row(f"{trial.program.title}, agreement of perf with itself",
              f"{agreement_of(one, other):.1f}%", "", None,
              f"{one.total():,} and {other.total():,} samples")


def summary(trial: Trial) -> Iterator[Row]:
    yield agreement_row(trial, "summary", 88, 95)


def refused(trial: Trial) -> Iterator[Row]:
    yield agreement_row(trial, "refused", 80, 90)


def pinned(trial: Trial) -> Iterator[Row]:
    yield agreement_row(trial, "pinned", 80, 90)


def sum_of_times(trial: Trial) -> Iterator[Row]:
    ratios = sums(trial, "record")
    ratio = median(ratios)
    yield Row(f"{trial.program.title}, sum of the reported times, against the plain run",
              f"{ratio:.2f}x", "within 20%", abs(ratio - 1) <= 0.2,
              f"tries from {min(ratios):.2f}x to {max(ratios):.2f}x", "within 5%")


def differences(trial: Trial) -> Iterator[Row]:
    """The functions whose shares differ most from perf's, for each kind of recording made."""
    theirs = reference(trial)
    for contender in trial.functions:
        ours, calls, timed = (sum(reported(trial, contender, key), Profile())
                              for key in ("self_ns", "calls", "timed_calls"))
        our_total, their_total = ours.total(), theirs.total()
        shares = {name: (100 * ours[name] / our_total, 100 * theirs[name] / their_total)
                  for name in ours | theirs}
        for name in sorted(shares, key=lambda n: -abs(shares[n][0] - shares[n][1]))[:DIFFERENCES]:
            our_share, their_share = shares[name]
            detail = f"ctrace {our_share:.2f}%, perf {their_share:.2f}%"
            if calls[name]:
                detail += (f"; {calls[name] // TRIES:,} calls of {ours[name] / calls[name]:,.1f} "
                           f"ns, {timed[name] / calls[name]:.0%} timed")
            yield Row(f"{trial.program.title}, {CONTENDERS[contender].title}: `{short_name(name)}`",
                      f"{our_share - their_share:+.2f} points", "", None, detail)


def one_function() -> Iterator[Row]:
    build({"timed-plain": [TIMED], "timed": [PLUGIN, TIMED]})
    steps = run(["./timed-plain"], capture=True).strip()
    for title, launcher in (("default recording", record), ("`--every-call`", record_every_call)):
        clocked, corrected = [], []
        for _ in range(TRIES):
            clocked.append(int(run(["./timed-plain", steps], capture=True)))
            run(launcher("./timed", steps))
            corrected += [function["p50_ns"] for function in read_json("report")["functions"]
                          if function["name"] == "hundred_calls"]
            remove("scratch")
        ours, theirs = median(corrected), median(clocked)
        error = 100 * (ours / theirs - 1)
        yield Row(f"Median time of a 50 µs function that makes 100 calls, {title}",
                  f"{error:+.1f}%", "5%", abs(error) <= 5, f"{ours:,.0f} ns and {theirs:,.0f} ns",
                  "2%")
