CTRACE-DIFF(1) "ctrace @VERSION@"

# NAME

ctrace-diff - say what changed between runs

# SYNOPSIS

*ctrace diff* [_OPTION_...] _OLD_ _NEW_

*ctrace diff* [_OPTION_...] _OLD_... *--vs* _NEW_...

# DESCRIPTION

Says whether the whole run changed, and then lists the functions whose own
amount did, largest change first. Each trace is one run. Calls, bytes and
instructions are exact, so one trace a side is enough.

To tell a change in time from noise, give five a side, recorded in turn.
If the traces' start times show that, they are compared in pairs, and
otherwise as two groups. Each change has a 95% interval, and is listed
only if that leaves out zero. The functions' intervals allow for testing
all of them at once, and for a machine that was slower during some runs. A
*~* before a change marks an uncertain self time.

# OPTIONS

*--vs*
	Separate the old traces from the new ones.

*--fail-above*=_MEASURE_:_N_%
	Exit with 1 if the measure grew by more than _N_ percent, and by more than
	noise: the whole interval must lie above _N_. It may be repeated.

*--weight*=_MEASURE_
	What to compare. The default is the first measure of *--fail-above*,
	or else *time*.

*--format*=_FORMAT_
	Write *text* (the default), *json*, *markdown*, or *svg*, a red
	and blue flame graph that also has the paths that are gone. An
	output whose name ends in *.svg* implies *svg*.

*--top*=_N_
	List the _N_ largest changes. The default is 20, and 0 lists all.

; include reading-options.inc

# EXIT STATUS

It is 1 if a limit was exceeded, and 2 for wrong usage or a limit that cannot be
judged, as with an incomplete trace.

# EXAMPLES

```
ctrace diff before after -o change.svg
ctrace diff old-? --vs new-? --fail-above=time:5%
```

# SEE ALSO

*ctrace*(1), *ctrace-flame*(1), *ctrace-report*(1)
