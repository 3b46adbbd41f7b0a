"""The modes of recording that the cases run in, and what a case cannot show in a mode."""
import dataclasses
import typing

from harness import BUILD, ROOT
from surroundings import WITHOUT_RSEQ, needs_perf_events, without_cycle_counter


def no_words(test):
    return []


def with_perf_events(test):
    needs_perf_events(test)
    return []


def with_api_collection(test):
    test.compile(ROOT / "tests/e2e/runtime/api_collector.c", "-shared", "-fPIC", f"-L{BUILD}",
                 f"-Wl,-rpath,{BUILD}", "-lctrace", output="api_collector.so", probes=False)
    return ["env", f"LD_PRELOAD={test.dir}/api_collector.so"]


def counting(how):
    return lambda test: ["env", f"CTRACE_COUNTING={how}"]


@dataclasses.dataclass(frozen=True)
class Mode:
    """The command is BEFORE_RECORD ctrace record OPTIONS -- BEFORE_PROGRAM PROGRAM."""
    options: str = ""
    before_record: typing.Callable = no_words
    before_program: typing.Callable = no_words
    records: bool = True  # else the command is just BEFORE_PROGRAM PROGRAM


MODES = {
    "default": Mode(),
    "count-all": Mode(before_record=counting("all")),
    "count-random": Mode(before_record=counting("random")),
    "summary": Mode("--summary"),
    "last": Mode("--last=64M"),
    "filter": Mode("--not-inside=no_such_function --depth=1000000"),
    "args": Mode("--args=*"),
    "memory": Mode("--memory"),
    "cpu": Mode("--cpu", before_record=with_perf_events),
    "lttng": Mode("--lttng"),
    "lttng-events": Mode("--lttng=events"),
    "lttng-counts": Mode("--lttng=events", before_record=counting("random")),
    "no-rseq": Mode(before_record=lambda test: WITHOUT_RSEQ),
    "monotonic": Mode(before_record=without_cycle_counter),
    "api": Mode(before_program=with_api_collection),
    "api-alone": Mode(before_program=with_api_collection, records=False),
}

# Each row has its modes, the check that is left out, the cases ("*" for all), and the reason.
#
#   whole      that the trace is whole; if it is not, `record` and `report` must both say so
#   stacks     the case's "stacks"
#   marks      the case's "marks"
#   profile    the counts in the C API's profile; the trace beside it is still checked
EXEMPTIONS = [
    ("count-all count-random lttng-counts", "marks", "*", "a counted call has no entry to mark"),
    ("count-all count-random lttng-counts", "stacks", "*", "the counts on a path are estimates"),
    ("summary", "marks", "*", "a summary has no single calls"),
    ("summary", "stacks", "annotated_only include_only", "a summary folds recursion"),
    ("lttng-events lttng-counts", "whole", "dlmopen_namespace",
     "a new namespace cannot load the provider"),
    ("lttng-events lttng-counts", "whole", "own_libc",
     "LTTng would take its times from the program's own clock"),
    ("lttng-counts", "whole", "crash_abort crash_sigkill daemon_detach exec_chain",
     "a process ends with no destructor, perhaps before its last counts are sent"),
    ("api api-alone", "profile",
     "crash_abort crash_sigkill daemon_detach exec_chain fork_without_handlers raw_clone",
     "a process ends without exit(), and so writes no profile"),
    ("api api-alone", "profile", "fork_return",
     "a child's profile omits the calls open at the fork"),
    ("api api-alone", "profile", "ctor_dtor",
     "its library starts before the collection, and ends after it"),
    ("api api-alone", "profile", "dlmopen_namespace",
     "a new namespace has a runtime of its own"),
    ("api", "marks", "own_malloc",
     "writing the profile calls its realloc() from unprobed code, and that ends in a tail call"),
]


def exemptions_of(case, mode):
    """The checks that are left out for this case in this mode."""
    return {check for modes, check, cases, _ in EXEMPTIONS
            if mode in modes.split() and (cases == "*" or case in cases.split())}
