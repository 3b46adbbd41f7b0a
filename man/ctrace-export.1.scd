CTRACE-EXPORT(1) "ctrace @VERSION@"

# NAME

ctrace-export - write a timeline, folded stacks or forp's dump

# SYNOPSIS

*ctrace export* [_OPTION_...] [_TRACE_...]

# DESCRIPTION

Converts traces for other tools. A timeline keeps true timestamps, with the
probes' cost left in. Timelines and forp's dump show the same calls as
*ctrace replay*.

# OPTIONS

*--format*=_FORMAT_
	Write *trace-event* (the default), a timeline for Perfetto, Chrome's
	viewers and speedscope; *folded*, a line for each call path; or *forp*,
	the JSON of that PHP profiler.

*--max-calls*=_N_
	Keep a timeline's _N_ longest calls, so that viewers open it. The
	default is 500000, and 0 keeps all.

*--weight*=_MEASURE_
	What the weights of folded stacks stand for. The default is self time, in
	nanoseconds.

; include reading-options.inc

# EXAMPLES

```
ctrace export -o app.json.gz
ctrace export --format=folded -o app.folded
```

# SEE ALSO

*ctrace*(1), *ctrace-flame*(1), *ctrace-replay*(1)
