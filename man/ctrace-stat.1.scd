CTRACE-STAT(1) "ctrace @VERSION@"

# NAME

ctrace-stat - give CPU use, instructions and the clock rate that a core needs

# SYNOPSIS

*ctrace stat* [_OPTION_...] [_TRACE_...]

# DESCRIPTION

Gives CPU use, instructions, CPI and MIPS for the run and each thread, or with
*--inside* for some functions. Each line says where its figure came from,
or how to get it. The clock rate that another core would need is an estimate:
MIPS divided by that core's DMIPS/MHz.

After *ctrace record --memory*, it gives the heap's peak beside
the resident size, and the number of allocations.

# OPTIONS

*--core*=_NAME_
	Estimate the clock rate that this core needs, as in *cortex-m4*. The name
	*list* prints the known cores.

*--k*=_NUMBER_
	The same for a core with this many DMIPS/MHz. The default is 1.5.

*--budget*=_TIME_
	Give the clock rate that does the work in this time.

*--format*=_FORMAT_
	Write *text* (the default) or *json*.

; include reading-options.inc

# EXAMPLES

```
ctrace stat --inside handle --core cortex-m4 --budget 1s
```

# SEE ALSO

*ctrace*(1), *ctrace-record*(1), *ctrace-plugin*(7)
