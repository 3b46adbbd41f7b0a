CTRACE-PAUSE(1) "ctrace @VERSION@"

# NAME

ctrace-pause - switch a live recording off

# SYNOPSIS

*ctrace pause* [_TRACE_]

# DESCRIPTION

Switches off the recording into _TRACE_, *ctrace.data* by default,
and returns
once that has happened.
Its programs then run as if they were not recorded.
A pause is no loss: the trace stays complete, and says which stretches it
covers.

# OPTIONS

*-h*, *--help*
	List the options.

# EXAMPLES

```
ctrace record --paused ./server &
ctrace resume; sleep 10; ctrace pause
```

# SEE ALSO

*ctrace*(1), *ctrace-record*(1), *ctrace-resume*(1)
