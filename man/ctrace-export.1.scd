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

# OPTIONS

*--format*=_FORMAT_
	Write *trace-event*, a timeline in JSON for Perfetto, Chrome's viewers
	and speedscope; *perfetto*, a compact timeline with every timed call and
	the threads' states; *pprof*, a compressed profile with every measure;
	*callgrind*, a profile for KCachegrind with every measure but net;
	*folded*, a line for each call path; or *forp*, the JSON of that PHP
	profiler. Perfetto's format and pprof's are binary, and are not written
	to a terminal.

	Without this option, the output's name chooses: *perfetto* if it ends in
	_.pftrace_ or _.pftrace.gz_, *pprof* if it ends in _.pb.gz_,
	*callgrind* if it begins with _callgrind.out_, and else *trace-event*.

*--max-calls*=_N_
	Keep the _N_ longest calls of a timeline in JSON, so that viewers open
	it. The default is 500000, and 0 keeps all.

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
