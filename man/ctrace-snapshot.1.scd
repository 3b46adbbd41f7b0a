CTRACE-SNAPSHOT(1) "ctrace @VERSION@"

# NAME

ctrace-snapshot - copy a trace while its program keeps running

# SYNOPSIS

*ctrace snapshot* [_TRACE_] *-o* _COPY_

# DESCRIPTION

Copies a file trace of any mode, *ctrace.data* by default. Calls that
were open end at their thread's last record.

# OPTIONS

*-o*, *--output*=_COPY_
	The new trace directory. It must be empty, or not exist.

*-h*, *--help*
	List the options.

# EXAMPLES

```
ctrace record --last 8M ./server &
sleep 1    # or until it is slow
ctrace snapshot -o slow-moment
```

# SEE ALSO

*ctrace*(1), *ctrace-record*(1)
