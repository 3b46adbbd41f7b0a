CTRACE-REPLAY(1) "ctrace @VERSION@"

# NAME

ctrace-replay - print every call in order

# SYNOPSIS

*ctrace replay* [_OPTION_...] [_TRACE_...]

# DESCRIPTION

Prints the call tree, thread by thread. A line has the call's duration, an
asterisk for a highlight, the name, the caption, the groups, and the place that
it was called from. A pause of the recorder of over 100 us has a line of its
own. Colour is used on a terminal, unless *NO_COLOR* is
set.

A call that was only counted is shown if it was seen to be slow or had a timed
callee. It is marked *[counted]*, and took longer than shown.
For all calls, record with *--every-call*.

# OPTIONS

; include reading-options.inc

# EXAMPLES

```
ctrace replay --inside handle --min-duration 10us
```

# SEE ALSO

*ctrace*(1), *ctrace-export*(1), *ctrace-slowest*(1)
