CTRACE-FLAGS(1) "ctrace @VERSION@"

# NAME

ctrace-flags - print what to give the compiler

# SYNOPSIS

*ctrace flags* [_OPTION_...]

# DESCRIPTION

Prints the options that load this installation's plugin and find its header
and libraries, wherever it lies.

A path with a space or another character that is special to the shell is printed
in quotes. A shell must then read the output again, as it does under
*eval* or in a Makefile.

# OPTIONS

*--libs*
	Print what links the C API instead, with a run path. A static program
	takes a plain *-lctrace* in its place, and needs it to record at all.

*-h*, *--help*
	List the options.

# EXAMPLES

```
gcc -O2 $(ctrace flags) app.c -o app
gcc -O2 $(ctrace flags) api.c -o api $(ctrace flags --libs)
make CC="gcc $(ctrace flags)"
eval "gcc -O2 $(ctrace flags) app.c -o app"
```

# SEE ALSO

*ctrace*(1), *ctrace-doctor*(1), *ctrace*(3), *ctrace-plugin*(7)
