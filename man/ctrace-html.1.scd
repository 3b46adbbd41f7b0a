CTRACE-HTML(1) "ctrace @VERSION@"

# NAME

ctrace-html - write one page with tables and flame graphs

# SYNOPSIS

*ctrace html* [_OPTION_...] [_TRACE_...]

# DESCRIPTION

Writes a page that works offline: flame graphs, a table of functions, and each
function's callers, callees, durations and longest calls. It includes
file names and captions, so look at it before you share it.

# OPTIONS

*--title*=_TEXT_
	The heading, in place of the program's name.

; include reading-options.inc

# EXAMPLES

```
ctrace html -o app.html
```

# SEE ALSO

*ctrace*(1), *ctrace-flame*(1), *ctrace-report*(1)
