CTRACE-EXPORT(1) "ctrace @VERSION@"

# NAME

ctrace-export - write a timeline, or a profile for another tool

# SYNOPSIS

*ctrace export* [_OPTION_...] [_TRACE_...]

# DESCRIPTION

Converts traces for other tools. A timeline keeps true timestamps, with the
probes' cost left in. Timelines and forp's dump show the same calls as
*ctrace replay*, but a timeline folds those that are more than 250 deep. The
profiles have the calls and times of *ctrace report*.

# FORMATS

*trace-event*
	A timeline in JSON, for Perfetto, Chrome's viewers and speedscope.

*perfetto*
	A compact timeline for Perfetto, with every timed call, and with the
	threads' states after *ctrace record --cpu*. An output name that ends in
	_.pftrace_ or _.pftrace.gz_ chooses it.

*pprof*
	A profile for pprof, with every recorded measure and the lines of calls.
	It is always compressed. A name that ends in _.pb.gz_ chooses it.

*callgrind*
	A profile for KCachegrind and *callgrind_annotate*(1), with the lines of
	calls and every recorded measure but *net*. A name that begins with
	_callgrind.out_ chooses it.

*folded*
	A line for each call path.

*forp*
	The JSON of that PHP profiler.

*perfetto* and *pprof* are binary, and are not written to a terminal.

# OPTIONS

*--format*=_FORMAT_
	Write this format. The default is the one that the output's name chooses,
	or else *trace-event*.

*--max-calls*=_N_
	Keep the _N_ longest calls in *trace-event*, so that viewers open it. The
	default is 500000, and 0 keeps all.

*--weight*=_MEASURE_
	What the weights of folded stacks stand for. The default is self time, in
	nanoseconds.

; include reading-options.inc

# EXAMPLES

```
ctrace export -o app.json.gz
ctrace export -o app.pftrace
ctrace export -o app.pb.gz
ctrace export -o callgrind.out.app
ctrace export --format=folded -o app.folded
```

# SEE ALSO

*ctrace*(1), *ctrace-flame*(1), *ctrace-replay*(1)
