CTRACE-INFO(1) "ctrace @VERSION@"

# NAME

ctrace-info - describe a trace

# SYNOPSIS

*ctrace info* [_OPTION_...] [_TRACE_...]

# DESCRIPTION

Prints each trace's mode, size and losses, each process's command line and
end, and each thread's calls. After a crash or a kill, it lists the calls
that each thread left unfinished. Filters apply to the list of threads, and
not to the totals.

# OPTIONS

; include reading-options.inc

# EXAMPLES

```
ctrace info ctrace.data.old
```

# SEE ALSO

*ctrace*(1), *ctrace-record*(1), *ctrace-replay*(1)
