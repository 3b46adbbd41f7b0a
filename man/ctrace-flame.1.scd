CTRACE-FLAME(1) "ctrace @VERSION@"

# NAME

ctrace-flame - draw a flame graph

# SYNOPSIS

*ctrace flame* [_OPTION_...] [_TRACE_...]

# DESCRIPTION

Writes one SVG file, with all threads summed. In a browser, click a frame to
zoom, point at it for details, press */* to search, and Escape to reset.

# OPTIONS

*--weight*=_MEASURE_
	What widths stand for. The default is *time*.

*--inverted*
	Hang the graph from the top.

*--reverse*
	Start at the functions that did the work, and go to their callers.

*--title*=_TEXT_
	The heading, in place of the program's name.

; include reading-options.inc

# EXAMPLES

```
ctrace flame -o app.svg
ctrace record --memory ./app
ctrace flame --weight=leaked -o leaks.svg
```

# SEE ALSO

*ctrace*(1), *ctrace-diff*(1), *ctrace-export*(1),
*ctrace-html*(1)
