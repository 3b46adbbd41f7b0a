CTRACE(1) "ctrace @VERSION@"

# NAME

ctrace - trace every function call of a C or C++ program

# SYNOPSIS

*ctrace* _COMMAND_ [_OPTION_...] [_OPERAND_...]

*ctrace* *--help* | *--version*

# DESCRIPTION

A GCC plugin gives a program probes. *ctrace* records its calls, with
file, line and caption, and turns them into tables, flame graphs and
timelines.

```
gcc -O2 -fplugin=ctrace.so app.c -o app
ctrace record ./app
ctrace report
ctrace flame -o app.svg
```

Unless ctrace is installed in _/usr_ or _/usr/local_, write *$(ctrace
flags)* in place of *-fplugin=ctrace.so*. A probed program that is run
on its own writes nothing, and runs where ctrace is not installed.

# COMMANDS

*ctrace-flags*(1)
	Print what to give the compiler.

*ctrace-doctor*(1)
	Check that tracing works, and say how to fix it.

*ctrace-record*(1)
	Record the calls of a program, or of a process that is running.

*ctrace-pause*(1)
	Switch a live recording off.

*ctrace-resume*(1)
	Switch a live recording on.

*ctrace-snapshot*(1)
	Copy a trace while its program runs on.

*ctrace-report*(1)
	Print time and calls per function, as gprof does.

*ctrace-flame*(1)
	Draw a flame graph.

*ctrace-export*(1)
	Write a timeline, or a profile for another tool.

*ctrace-replay*(1)
	Print every call in order.

*ctrace-html*(1)
	Write one page with a timeline and all other views.

*ctrace-slowest*(1)
	Explain a function's longest calls.

*ctrace-locks*(1)
	Rank locks by the time waited for them.

*ctrace-diff*(1)
	Say what changed between runs.

*ctrace-stat*(1)
	Give CPU use, instructions and the clock rate that a core needs.

*ctrace-info*(1)
	Describe a trace.

# VALUES

_TRACE_
	A directory that *ctrace record*, *CTRACE_OUTPUT* or LTTng wrote;
	*ctrace.data* by default. Several are summed. Reading needs neither
	the program nor its sources. Times are wall-clock, with the probes' cost
	taken out.

_GLOB_
	A shell pattern for a function's qualified name without parameters, or for its
	alias. It may leave out template arguments, ABI tags, module names, and
	inline and anonymous namespaces. A backslash keeps a comma from ending it.

_MEASURE_
	One of *time* and *calls*; after *record --memory*, also
	*allocated*, *freed*, *net*, *leaked*, *peak* and *allocations*; after
	*record --cpu*, also *running*, *blocked* and *preempted*; and
	*instructions*, if the plugin counted them.

_SIZE_
	Bytes, or a number with *K*, *M* or *G*.

_TIME_
	A number with *ns*, *us*, *ms* or *s*.

# ENVIRONMENT

A probed program reads these, unless it is set-user-ID.

*CTRACE_OUTPUT*
	Record into this directory, with no launcher, adding to what is there.

*CTRACE_OPTIONS*
	The options of *ctrace-record*(1) for that recording, except *-o*,
	*-p* and the LTTng ones.

*CTRACE_RUNTIME*
	The path of _libctrace.so.1_, if it has moved since the program was
	compiled. A file that another ordinary user could have replaced is refused.

*CTRACE_LTTNG*
	Unset, the program offers the events *ctrace:\** if an LTTng session
	has been started before it. With *1* the session may start later,
	*packed* sends calls in batches, and *0* keeps the program away from
	LTTng.

# EXIT STATUS

It is 0 when done, also if the trace is incomplete, and 2 for wrong usage,
unreadable input or unwritable output. *record*, *diff* and
*doctor* have more.

# SEE ALSO

The manual, in _share/doc/ctrace_ under the installation's prefix.

*babeltrace2*(1), *gprof*(1), *lttng*(1), *ctrace*(3),
*ctrace-plugin*(7)
