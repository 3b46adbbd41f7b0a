"""What a trace says of whole stacks and of calls that did not simply return."""
import collections
import re

from harness import CTRACE

MARKS = ("inferred end", "resumed", "suspended")
# Before the name come the duration, perhaps the heap's change, a highlight and a count of levels.
NAME_IN_REPLAY = re.compile(
    r"[^a-z]*[a-z]*(?: +[-+]?[\d.]+ (?:[KMG]i)?B)?[ *]+(?:\+\d+ +)?(?:end of )?(.*?)  ")


def bare(name):
    """A C++ name without its parameter list."""
    return re.sub(r"\((?:[^()]|\([^()]*\))*\)( const)?$", "", name)


def stacks_of(test, *traces):
    """Calls by path, as "main;parse"."""
    counts = collections.Counter()
    folded = test.ctrace("export", "--format=folded", "--weight=calls", *traces).stdout
    for path, count in (line.rsplit(" ", 1) for line in folded.splitlines()):
        if not path.startswith("[Filtered when recorded"):
            counts[";".join(map(bare, path.split(";")))] += int(count)
    return dict(counts)


def marks_of(test, *traces):
    """How many calls have each mark, as "parse [resumed]"."""
    counts = collections.Counter()
    # Through grep, since there may be millions of lines.
    script = 'set -o pipefail; "$0" replay --no-library-calls "$@" | { grep -F "  [" || true; }'
    for line in test.execute("bash", "-c", script, CTRACE, *traces).stdout.splitlines():
        name = NAME_IN_REPLAY.match(line)[1]
        counts.update(f"{bare(name)} [{mark}]" for mark in MARKS if f"[{mark}]" in line)
    return dict(counts)
