"""Whether another LTTng provider's events stand inside the calls that made them."""
import re

from harness import NO_LIBRARY_CALLS
from lttng_harness import BABELTRACE, FILTER

# speaker BURSTS PAUSE_US: a burst's later calls find warm caches, and take about a microsecond.
SPEAKER = """
    #include <lttng/tracef.h>
    #include <stdlib.h>
    #include <unistd.h>
    /** @ProfileCaption("call #n") */
    __attribute__((noipa)) void speak(int n) { lttng_ust_tracef("event %d", n); }
    int main(int argc, char **argv)
    {
        for (int burst = 0, n = 0; burst < atoi(argv[1]); burst++) {
            for (int i = 0; i < 4; i++)
                speak(n++);
            usleep(atoi(argv[2]));
        }
    }
"""
EVENTS_PER_BURST = 4

# `record --lttng` keeps its daemon from the program. This lets the program's own events in.
INTO_RECORDS_SESSION = 'export LTTNG_HOME="$CTRACE_OUTPUT/../home" CTRACE_LTTNG=0'


def compile_speaker(test):
    test.compile(SPEAKER, "-O2", "-fno-optimize-sibling-calls", NO_LIBRARY_CALLS, "-llttng-ust",
                 name="speaker.c", output="speaker")


def begin_session(test, name, calls, create=(), channel=()):
    test.session(name, events=f"{calls},lttng_ust_tracef:*", create=create, start=False,
                 channel=["--subbuf-size=1M", *channel])
    test.lttng("add-context", "--userspace", "--session", name, "--type=vtid")
    test.lttng("start", name)


def placed_in_replay(test, trace):
    pairs = re.findall(r"^(.*)speak\b.*call (\d+).*\n(.*)lttng_ust_tracef:event.*event (\d+)",
                       test.replay(trace), re.M)
    return {int(event) for before_call, call, before_event, event in pairs
            if call == event and len(before_event) > len(before_call)}


def placed_in_export(test, trace):
    events = test.timeline(trace)
    calls = {event["args"].get("caption"): event for event in events
             if event["ph"] == "X" and "args" in event}
    said = {int(event["args"]["msg"].split()[1]): event for event in events
            if event["name"] == "lttng_ust_tracef:event"}
    return {number for number, event in said.items()
            if (call := calls.get(f"call {number}")) and call["tid"] == event["tid"]
            and call["ts"] < event["ts"] < call["ts"] + call["dur"]}


def placed_by_filter(test, trace):
    text = test.execute(*BABELTRACE, trace, *FILTER).stdout
    lines = "\n".join(re.findall(r'^.*(?:function = "speak"|lttng_ust_tracef).*', text, re.M))
    return set(map(int, re.findall(
        r'function_entry.*"call (\d+)".*\n.*"event \1".*\n.*function_exit', lines)))


def placed_events(test, trace):
    """By reader, the numbers of the events that it shows inside their calls."""
    return {"replay": placed_in_replay(test, trace), "export": placed_in_export(test, trace),
            "filter": placed_by_filter(test, trace)}
