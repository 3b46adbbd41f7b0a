"""The modes of recording that the cases run in, and what a case cannot show in a mode."""
import dataclasses
import typing

from harness import BUILD, CTRACE, ROOT
from surroundings import WITHOUT_RSEQ, needs_perf_events, without_cycle_counter

HERE = ROOT / "tests/e2e/runtime"
# The test's pipes stay open until this `record` has ended too.
ATTACH = f"""
    {{ '{CTRACE}' record -p $PPID 2>attach.log; cat attach.log >&2; }} &
    until [ -s attach.log ]; do sleep 0.01; done"""
FLICKER = f"""
    (while [ ! -e ended ]; do '{CTRACE}' pause; '{CTRACE}' resume; done) >/dev/null 2>&1 &
    sleep 0.02; "$@"; status=$?
    : >ended; wait; exit $status"""


def no_words(test):
    return []


def words(*given):
    return lambda test: list(given)


def with_perf_events(test):
    needs_perf_events(test)
    return []


def preloading(test, name, *flags):
    test.compile(HERE / f"{name}.c", "-shared", "-fPIC", "-D_GNU_SOURCE", *flags,
                 output=f"{name}.so", probes=False)
    return ["env", f"LD_PRELOAD={test.dir}/{name}.so"]


def with_api_collection(test):
    return preloading(test, "api_collector", f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lctrace")


def before_main(command):
    return lambda test: [*preloading(test, "before_main"), f"BEFORE_MAIN={command}"]


@dataclasses.dataclass(frozen=True)
class Mode:
    """The command is BEFORE_RECORD ctrace record OPTIONS -- BEFORE_PROGRAM PROGRAM."""
    options: typing.Optional[str] = ""  # None leaves `ctrace record OPTIONS --` out
    before_record: typing.Callable = no_words
    before_program: typing.Callable = no_words
    counting: str = ""  # for $CTRACE_COUNTING
    has_trace: bool = True
    is_native: bool = False  # it does not work under emulation


BASIC_MODES = {
    "default": Mode(),
    "every-call": Mode("--every-call"),
    "no-library-calls": Mode("--no-library-calls"),
    "environment": Mode(None, words("env", "CTRACE_OUTPUT=ctrace.data"), is_native=True),
    "summary": Mode("--summary"),
    "min-duration": Mode("--min-duration=20us"),
    "keep-slow": Mode("--keep-slow=main:1us"),
    "last": Mode("--last=64M"),
    "filter": Mode("--not-inside=no_such_function --depth=1000000"),
    "args": Mode("--args=*", is_native=True),
    "memory": Mode("--memory", is_native=True),
    "cpu": Mode("--cpu", with_perf_events),
    "attach": Mode(None, before_program=before_main(ATTACH), is_native=True),
    "resumed": Mode("--paused", before_program=before_main(f"'{CTRACE}' resume"), is_native=True),
    "flicker": Mode(before_program=words("sh", "-c", FLICKER, "sh")),
    "lttng": Mode("--lttng"),
    "lttng-events": Mode("--lttng=events", is_native=True),
    "no-rseq": Mode(before_record=words(*WITHOUT_RSEQ)),
    "monotonic": Mode(before_record=without_cycle_counter),
    "api": Mode(before_program=with_api_collection, is_native=True),
    "api-alone": Mode(None, before_program=with_api_collection, has_trace=False, is_native=True),
}
ALWAYS_TIMED = ["every-call", "filter", "args", "memory", "api", "api-alone"]
MODES = {
    **BASIC_MODES,
    "default+all": Mode(counting="all"),
    **{f"{name}+random": dataclasses.replace(mode, counting="random")
       for name, mode in BASIC_MODES.items() if name not in ALWAYS_TIMED},
}

# Each row has its modes, the check that is left out, the cases ("*" for all), and the reason. A
# mode stands for itself with each way of counting too, and "+" for all those that count.
#
#   run        everything
#   whole      that the trace is whole; if it is not, `record` and `report` must both say so
#   counts     that the counts are the case's; they must still be no higher
#   stacks     the case's "stacks"
#   marks      the case's "marks"
#   profile    the counts in the C API's profile; the trace beside it is still checked
EXEMPTIONS = [
    ("+", "marks", "*", "a counted call has no entry to mark"),
    ("+", "stacks", "*", "the counts on a path are estimates"),
    ("flicker", "counts", "*", "the recording is off for a part of the run"),
    ("attach resumed", "counts", "ctor_dtor", "its constructors run before the recording"),
    ("attach", "counts", "exec_chain posix_spawn vfork_exec dlmopen_namespace",
     "an attachment reaches neither a new program nor a new namespace"),
    ("attach", "whole", "exec_chain", "the recording ends where the process executes a program"),
    ("attach", "run", "dlopen_untraced_host", "it has no probes yet, so `record` refuses it"),
    ("attach", "run", "unwind_from_signal", "the unwinder does not know the attached runtime"),
    ("summary min-duration keep-slow", "marks", "*", "a summary lacks single calls"),
    ("summary min-duration keep-slow", "stacks", "annotated_only include_only",
     "a summary folds recursion"),
    ("lttng-events", "whole", "dlmopen_namespace",
     "a new namespace cannot load the provider"),
    ("lttng-events", "whole", "own_libc",
     "LTTng would take its times from the program's own clock"),
    ("lttng-events+random", "whole", "crash_abort crash_sigkill daemon_detach exec_chain",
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
    basic, plus, _ = mode.partition("+")
    return {check for modes, check, cases, _ in EXEMPTIONS
            if {mode, basic, plus} & set(modes.split()) and (cases == "*" or case in cases.split())}
