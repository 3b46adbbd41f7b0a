CTRACE-SLOWEST(1) "ctrace @VERSION@"

# NAME

ctrace-slowest - explain a function's longest calls

# SYNOPSIS

*ctrace slowest* [_OPTION_...] [_FUNCTION_] [_TRACE_...]

# DESCRIPTION

Gives the spread of a function's durations, then its longest calls with their
captions, and the callees in which each took longer than an ordinary call.
That is the median call of its kind, which is the caption's first word without
a digit, or else the median of all calls. A call that is about as slow as that
one is explained as a whole.
It also gives a call's elapsed time where the probes or a pause of the
recorder made that longer.
_FUNCTION_ is a name, an alias or a _GLOB_.

Without _FUNCTION_, lists the functions whose longest call took over
ten times their median call, each with the command that explains it.

Time in which the thread was preempted has a line of its own, and is charged to
no callee. Only a trace recorded with *--cpu* has that for certain.
In any other, a rare, long gap in quick code is shown as perhaps preempted.
A *~* marks a time that is uncertain.

Each call ends with the command that writes a small timeline of all threads
around it.

A call that was only counted is listed if it was seen to be slow, with the time
that it took at least. For percentiles of such a function,
record with *--time*.

A trace recorded with *--keep-slow* or *--min-duration*
gives the spread of all calls, and lists those that were kept as slow.

# OPTIONS

*--top*=_N_
	List the _N_ longest calls, or _N_ functions. The default is 15.

*--format*=_FORMAT_
	Write *text* (the default) or *json*.

; include reading-options.inc

# EXAMPLES

```
ctrace slowest
ctrace slowest --top=3 handle
```

# SEE ALSO

*ctrace*(1), *ctrace-export*(1), *ctrace-report*(1)
