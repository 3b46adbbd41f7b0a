CTRACE-LOCKS(1) "ctrace @VERSION@"

# NAME

ctrace-locks - rank locks by the time waited for them

# SYNOPSIS

*ctrace locks* [_OPTION_...] [_TRACE_...]

# DESCRIPTION

Lists the mutexes, read-write locks, condition variables and semaphores that
threads had to wait for, by their names in the source.
For each it gives the statements that waited. For the longest waits it gives
the thread that held the lock or woke the waiter, with its stack and caption.

Filters choose the waits. Their holders are sought in the whole trace.

# OPTIONS

*--top*=_N_
	List the first _N_ locks. The default is 15.

*--longest*=_N_
	Explain the _N_ longest waits for each lock. The default is 3.

*--format*=_FORMAT_
	Write *text* (the default) or *json*.

; include reading-options.inc

# EXAMPLES

```
ctrace locks --inside=handle
```

# SEE ALSO

*ctrace*(1), *ctrace-slowest*(1)
