CTRACE-HTML(1) "ctrace @VERSION@"

# NAME

ctrace-html - write one page with a timeline and all other views

# SYNOPSIS

*ctrace html* [_OPTION_...] [_TRACE_...]

*ctrace html* [_OPTION_...] _OLD_... *--vs* _NEW_...

# DESCRIPTION

Writes a page that works offline: a timeline, a flame graph, a call tree, tables
of functions and locks, and each function's callers, callees, durations and
slowest calls. A range or a thread that is selected in the timeline narrows
the flame graph and the tables. The page includes file names and captions, so
look at it before you share it.

# OPTIONS

*--source*
	Add the text of the functions that ran, with the calls and time of each
	call site. Files are read where they were compiled, or else under the
	working directory. Without this option the page has no source.

*--vs*
	Separates the old traces from the new ones. The page compares their times,
	as *ctrace-diff*(1) does, and its other views show the new ones.

*--max-calls*=_N_
	Hold the _N_ longest calls in the timeline, beside each function's
	slowest. The default is 200000, and 0 holds all.

*--title*=_TEXT_
	The heading, in place of the program's name.

; include reading-options.inc

# EXAMPLES

```
ctrace html --source -o app.html
ctrace html before --vs after -o change.html
```

# SEE ALSO

*ctrace*(1), *ctrace-diff*(1), *ctrace-export*(1), *ctrace-flame*(1)
