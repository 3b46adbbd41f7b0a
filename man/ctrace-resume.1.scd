CTRACE-RESUME(1) "ctrace @VERSION@"

# NAME

ctrace-resume - switch a live recording on

# SYNOPSIS

*ctrace resume* [_TRACE_]

# DESCRIPTION

Switches on the recording into _TRACE_, *ctrace.data* by default,
and returns
once that has happened.
Calls that are under way then appear as callers.
A recording whose *--duration* is over cannot be resumed.

# OPTIONS

*-h*, *--help*
	List the options.

# EXAMPLES

```
ctrace record --paused ./server &
ctrace resume; sleep 10; ctrace pause
```

# SEE ALSO

*ctrace*(1), *ctrace-record*(1), *ctrace-pause*(1)
