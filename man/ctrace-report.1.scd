CTRACE-REPORT(1) "ctrace @VERSION@"

# NAME

ctrace-report - print time and calls per function, as gprof does

# SYNOPSIS

*ctrace report* [_OPTION_...] [_TRACE_...]

# DESCRIPTION

Prints a flat profile, a call graph and an index, in gprof's layout. A
call's self time leaves out its probed callees and includes unprobed code. A
trace with bytes, CPU states or instructions gets one more table.

Calls are exact, unless a *~* marks them. The time of calls that were only
counted comes from samples, and their rows have no minimum, percentiles or
maximum. For those, record with *--time* or *--every-call*.

_SYM_ is a function's _GLOB_, a source _FILE_, the _LINE_ of
a function's name or opening brace, _FILE_:_GLOB_ or
_FILE_:_LINE_. It follows its option with no space, as in
*-pmain*.

# OPTIONS

*-a*, *--no-static*
	Charge static functions to their callers.

*-b*, *--brief*
	Leave out the explanations.

*-p*, *--flat-profile*[=_SYM_]
	Print the flat profile, or only the rows of _SYM_.

*-P*, *--no-flat-profile*[=_SYM_]
	Print no flat profile, or one without _SYM_.

*-q*, *--graph*[=_SYM_]
	Print the call graph, or only that of _SYM_ and its callees.

*-Q*, *--no-graph*[=_SYM_]
	Print no call graph, or one without _SYM_.

*-z*, *--display-unused-functions*
	Also list the functions that were never called.

*--by*=_WHAT_
	Give a row to each *function* (the default), *group*, *caption*,
	*file*, calling *line* or *thread*.

*--sort*=_KEY_
	Sort by *self* (the default), *total*, *name*, *max*, *p99*
	or a _MEASURE_. With *peak*, *leaked*, *allocated* or
	*allocations*, the text begins with the call paths that have most of it.

*--top*=_N_
	Print the first _N_ rows, and one for the rest. Each time has its unit, as
	on a terminal. The call graph is then
	left out, unless *-q* asks for its first _N_ entries.

*--spread*
	Give each row's shortest, median, 99th-percentile and longest call.

*--format*=_FORMAT_
	Write *text* (the default), *csv* or *json*.

; include reading-options.inc

# EXAMPLES

```
ctrace report --top 20
ctrace report --top 20 --hide-system
ctrace report --inside=handle --sort=p99
```

# SEE ALSO

*ctrace*(1), *ctrace-flame*(1), *ctrace-slowest*(1), *gprof*(1)
