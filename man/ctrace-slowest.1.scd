CTRACE-SLOWEST(1) "ctrace @VERSION@"

# NAME

ctrace-slowest - explain a function's longest calls

# SYNOPSIS

*ctrace slowest* [_OPTION_...] _FUNCTION_ [_TRACE_...]

# DESCRIPTION

Gives the spread of a function's durations, then its longest calls with their
captions, and the callees in which each took longer than the median call.
It also gives a call's elapsed time where the probes or a pause of the
recorder made that longer.
_FUNCTION_ is a name, an alias or a _GLOB_.

A call that was only counted is listed if it was seen to be slow, with the time
that it took at least. For percentiles of such a function,
record with *--time*.

A trace recorded with *--keep-slow* or *--min-duration*
gives the spread of all calls, and lists those that were kept as slow.

# OPTIONS

*--top*=_N_
	List the _N_ longest calls. The default is 15.

*--format*=_FORMAT_
	Write *text* (the default) or *json*.

; include reading-options.inc

# EXAMPLES

```
ctrace slowest --top=3 handle
```

# SEE ALSO

*ctrace*(1), *ctrace-export*(1), *ctrace-report*(1)
