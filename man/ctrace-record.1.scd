CTRACE-RECORD(1) "ctrace @VERSION@"

# NAME

ctrace-record - run a program and record its calls

# SYNOPSIS

*ctrace record* [_OPTION_...] [*--*] _PROGRAM_ [_ARG_...]

*ctrace record* [_OPTION_...] *-p* _PID_

# DESCRIPTION

Runs a program that was compiled with the plugin, and records the calls of all
its threads and child processes. Standard streams and signals pass through.
At the end, one line on standard error gives the calls, the size and anything
lost.

After a process's first million calls, functions that are short and frequent
are counted exactly, and their time is sampled. All other calls are timed.

An earlier trace becomes _DIR_*.old*, unless the run records
nothing. A directory that is still being recorded into, or holds anything
but a trace, is refused and left as it is.
Only its owner can read the trace.

# OPTIONS

*--summary* and *--last* cannot be combined with each other or with *--lttng*.
Nor can *--last* with *--cpu*, *-o* with *--lttng-url*,
or *--max-size* with *--lttng=events*.
*--keep-slow* and *--min-duration* go with neither *--last* nor *--lttng*,
and *--min-duration* does not go with *--summary*.
*-p* goes with neither *--memory* nor *--lttng=events*,
and *--paused* does not go with *--delay*.

*-o*, *--output*=_DIR_
	Write the trace into _DIR_. The default is *ctrace.data*.

*-p*, *--pid*=_PID_
	Record a process that is running, and the children that it forks, until
	Ctrl-C or *--duration*. It is never stopped, and then runs on as before.
	You must be allowed to debug it. _PID_ may be a list.

*--trust-seccomp*
	Attach even to a process with a seccomp filter. The filter must allow
	the system calls that the manual's page on limits lists.

*--delay*=_TIME_
	Wait so long before recording.

*--duration*=_TIME_
	Stop recording after so long. The program runs on.

*--paused*
	Record nothing until *ctrace-resume*(1) or *CTRACE_RESUME*().

*--buffer-size*=_SIZE_
	The shared memory for calls on their way to the disk, 64M by default.

*--max-size*=_SIZE_
	Stop recording at this size, 4G by default. The program runs on.

*--every-call*
	Time every call, and count none. The options *--memory*,
	*--inside*, *--not-inside* and *--depth* imply this.

*--time*=_GLOB_
	Always time these functions, however short they are.

*--args*=_GLOB_
	Record the arguments and the result of these functions, and always time
	them. They show as the caption, such as _count=4 factor=0.5 -> 7_.
	A function with a caption of its own keeps that. This needs the x86-64
	probe, but no annotation and no debugging information.

*--no-library-calls*
	Charge the calls of libraries to their callers. Waits for locks then go
	unseen.

*--summary*
	Add the calls up by call path as they are recorded. Space is bounded,
	however long the run.

*--keep-slow*=_GLOB_:_TIME_
	Add the calls up as *--summary* does, and time every call of _GLOB_.
	Keep those that take at least _TIME_, with their callees, their captions
	and what other threads did meanwhile, for *ctrace-slowest*(1).
	Near *--max-size*, the least slow are dropped. May be repeated.

*--min-duration*=_TIME_
	Add the calls up as *--summary* does, and keep those that take at least
	_TIME_. With *--keep-slow*, leave shorter calls out of what that keeps.

*--last*=_SIZE_
	Keep only the newest _SIZE_ of each thread's calls.

*--memory*
	Count the blocks and bytes that each call allocates and frees, its leaks,
	and its part of the heap's peak.

*--cpu*
	Split each call's time into running, blocked and preempted. This needs
	*perf_event_open*(2).

*--inside*=_GLOB_
	Record only these functions and their callees.

*--not-inside*=_GLOB_
	Never record these functions or their callees.

*--depth*=_N_
	Record only the outermost _N_ levels of calls.

*--lttng*[=*packed*|*events*]
	Record through a private, lossless LTTng session. The default, *packed*,
	sends calls in batches; *events* sends an event for each entry and exit
	of a timed call.

*--lttng-url*=_URL_
	Stream that session to a relay at
	*net://*_HOST_[:_CONTROL_:_DATA_], and store nothing locally.

*-h*, *--help*
	List the options.

# EXIT STATUS

That of the program, or 128 + _N_ if signal _N_ ended it. It is 125 if
*record* itself fails, 126 if the program cannot be run, and 127 if it is
not found. With *-p* it is 0 or 125.

# EXAMPLES

```
ctrace record ./app input.txt
ctrace record --last 8M ./service
ctrace record -p 1234 --duration 10s
```

# SEE ALSO

*ctrace*(1), *ctrace-pause*(1), *ctrace-report*(1), *ctrace-snapshot*(1),
*ctrace-plugin*(7), *lttng-relayd*(8)
