CTRACE-DIFF(1) "ctrace @VERSION@"

# NAME

ctrace-diff - say what changed between runs

# SYNOPSIS

*ctrace diff* [_OPTION_...] _OLD_ _NEW_

*ctrace diff* [_OPTION_...] _OLD_... *--vs* _NEW_...

# DESCRIPTION

Compares each function's own amount, largest change first. Each trace is one
run. Calls, bytes and instructions are exact, so one trace a side is enough.
To tell a change in time from noise, give five a side. A difference that
sampling could explain is noise too.

# OPTIONS

*--vs*
	Separate the old traces from the new ones.

*--fail-above*=_MEASURE_:_N_%
	Exit with 1 if the measure grew by more than _N_ percent, and by more than
	noise. It may be repeated.

*--weight*=_MEASURE_
	What to compare. The default is the first measure of *--fail-above*,
	or else *time*.

*--format*=_FORMAT_
	Write *text* (the default), *json*, *markdown*, or *svg*, a red
	and blue flame graph. An output whose name ends in *.svg*
	implies *svg*.

*--top*=_N_
	List the _N_ largest changes. The default is 20, and 0 lists all.

; include reading-options.inc

# EXIT STATUS

It is 1 if a limit was exceeded, and 2 for wrong usage or a limit that cannot be
judged, as with an incomplete trace.

# EXAMPLES

```
ctrace diff before after -o change.svg
ctrace diff old-* --vs new-* --fail-above=time:5%
```

# SEE ALSO

*ctrace*(1), *ctrace-flame*(1), *ctrace-report*(1)
