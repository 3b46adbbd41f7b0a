CTRACE-DOCTOR(1) "ctrace @VERSION@"

# NAME

ctrace-doctor - check that tracing works, and say how to fix it

# SYNOPSIS

*ctrace doctor* [_OPTION_...]

# DESCRIPTION

Compiles a small program with your compiler, records it in each mode, and
compares the traces with what the program does. It also checks the clock, and
your rights to LTTng and to perf events. It works in a folder under
*TMPDIR*, which it removes.

Each check gets a line. *FAIL* means that nothing can be traced, and
*warn* that one feature is missing or slower. The fix follows either.

# OPTIONS

*--compiler*=_COMMAND_
	The compiler and any flags, quoted as for a shell. The default is *$CC*,
	or *gcc*.

*-h*, *--help*
	List the options.

# EXIT STATUS

It is 0 if tracing works, also with warnings, 1 if it does not, and 2 if the
checks cannot be run.

# EXAMPLES

```
ctrace doctor --compiler 'ccache gcc-11'
```

# SEE ALSO

*ctrace*(1), *ctrace-flags*(1), *ctrace-record*(1)
