#!/usr/bin/python3
"""Prints the slowest calls that have a caption, from a trace of any kind.

    slowest_captions.py TRACE [COUNT]

It needs python3-bt2, and ctrace's Babeltrace plugin: installed, or in BABELTRACE_PLUGIN_PATH.
"""
import heapq
import sys

import bt2


def captioned_calls(trace):
    """Yields the duration in nanoseconds, the function and the caption of each."""
    unpack = bt2.ComponentSpec(bt2.find_plugin("ctrace").filter_component_classes["calls"])
    entries = {}
    for message in bt2.TraceCollectionMessageIterator(trace, filter_component_specs=unpack):
        if not isinstance(message, bt2._EventMessageConst):
            continue
        event = message.event
        if event.name not in ("ctrace:function_entry", "ctrace:function_exit"):
            continue
        call = (int(event["pid"]), int(event["tid"]), int(event["call"]))
        now = message.default_clock_snapshot.ns_from_origin
        if event.name == "ctrace:function_entry":
            if event["caption"] != "":
                entries[call] = (now, str(event["caption"]))
        elif call in entries:
            begin, caption = entries.pop(call)
            yield now - begin, str(event["function"]), caption


def main(trace, count=10):
    for duration, function, caption in heapq.nlargest(int(count), captioned_calls(trace)):
        print(f"{duration / 1e6:10.3f} ms  {function}  {caption!r}")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
