"""The profile that perf takes of a plain build, and how well another agrees with it."""
import collections
import re

from common import WORK, remove, run
from programs import PLAIN, Program

Profile = collections.Counter[str]
# One row for all of them, since perf sees other names, and not who made a tail call of one.
LIBRARIES = "(libraries)"


def symbols_of(binary: str, *options: str) -> list[list[str]]:
    """The address and name of each function."""
    lines = run(["nm", "--defined-only", "--no-sort", *options, binary], capture=True).splitlines()
    return [[address, name] for address, kind, name in (line.split(" ", 2) for line in lines)
            if kind in "tTW" and name not in ("_start", "_init")]


def function_names(binary: str) -> dict[str, str]:
    """Maps perf's symbols and ctrace's names to one name for each function.

    Clones and split parts belong to their function. Functions that the compiler has merged count
    as one, since perf names any of them.
    """
    first_at: dict[str, str] = {}
    names: dict[str, str] = {}
    for (address, symbol), (_, demangled) in zip(symbols_of(binary), symbols_of(binary, "-C")):
        name = re.sub(r" \[clone .*" if symbol.startswith("_Z") else r"\..*", "", demangled)
        names[symbol] = first_at.setdefault(address, names.get(name, name))
        names.setdefault(name, names[symbol])
    return names


def short_name(name: str) -> str:
    """For display: without template arguments and parameters."""
    name = name.replace("(anonymous namespace)::", "")
    operator = re.search(r"operator(\(\)|[<>=-]+)", name)
    if operator:
        name = name.replace(operator[0], "operator@")
    while (shorter := re.sub(r"<[^<>]*>|\([^()]*\)", "", name)) != name:
        name = shorter
    return name.replace("operator@", operator[0]) if operator else name


def sampled(program: Program) -> Profile:
    """perf's samples of one run, each in a function of the program or else in LIBRARIES."""
    binary = program.name + PLAIN
    names = function_names(binary)
    own = re.compile(rf"^\s*\w+ (\S+) \({re.escape(str(WORK / binary))}\)$", re.MULTILINE)
    perf = ["perf", "record", "--no-buildid", "--no-bpf-event", "-e", "cpu-clock", "--call-graph",
            "dwarf,4096", "-o", "scratch", "--"]
    program.run(perf, PLAIN, program.size)
    samples = run(["perf", "script", "-i", "scratch", "--no-inline", "--no-demangle", "-F",
                   "ip,sym,dso"], capture=True)
    remove("scratch")
    profile: Profile = collections.Counter()
    for sample in samples.split("\n\n"):
        for name in [names[symbol] for symbol in own.findall(sample) if symbol in names][:1]:
            innermost = next(line for line in sample.splitlines() if line and "kernel" not in line)
            is_own = own.match(innermost) or name in program.waiting
            profile[name if is_own else LIBRARIES] += 1
    return profile


def agreement_of(one: Profile, other: Profile) -> float:
    """In percent: the sum, over functions, of the smaller of the two shares."""
    ones, others = one.total(), other.total()
    return 100 * sum(min(one[name] / ones, other[name] / others) for name in one)
