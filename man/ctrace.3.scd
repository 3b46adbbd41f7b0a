CTRACE(3) "ctrace @VERSION@"

# NAME

ctrace_start, ctrace_end, ctrace_set_limit, ctrace_print, ctrace_json,
ctrace_trace_event_json, ctrace_dump, ctrace_profile_free, CTRACE_INSPECT,
CTRACE_PAUSE, CTRACE_RESUME -
profile a program from inside

# SYNOPSIS

```
#include <ctrace.h>

int ctrace_start(unsigned flags);
int ctrace_end(void);
int ctrace_set_limit(size_t bytes);
int ctrace_print(FILE *out);
int ctrace_json(FILE *out);
int ctrace_trace_event_json(const char *path);
struct ctrace_profile *ctrace_dump(void);
void ctrace_profile_free(struct ctrace_profile *profile);
CTRACE_INSPECT(name, expression);
CTRACE_PAUSE();
CTRACE_RESUME();
```

Compile with the plugin, and link with *-lctrace* or
*$(ctrace flags --libs)*.

# DESCRIPTION

Any thread may call these functions, but no signal handler. The four outputs
end the collection first, and can be repeated.

*ctrace_start*()
	Begins to collect the probed calls of all threads, in place of the earlier
	profile.

*ctrace_end*()
	Stops. Open calls are closed and marked *unfinished*.

*ctrace_set_limit*()
	Bounds the memory of later collections, from 64 KiB to 16 GiB; 256 MiB at
	first. Past the bound, the profile is marked incomplete.

*ctrace_print*()
	Writes the call tree, as *ctrace-replay*(1) does.

*ctrace_json*()
	Writes forp's dump.

*ctrace_trace_event_json*()
	Writes a timeline. A failure leaves an earlier file as it was.

*ctrace_dump*()
	Returns the profile, which lasts until *ctrace_profile_free*(). Its
	*stack* has *count* entries: *{main}*, then each thread's calls in
	the order of entry. _ctrace.h_ describes the fields.

*CTRACE_INSPECT*()
	Notes a value in the current call: its type, and its members and elements to
	depth 2. The expression is always evaluated, once. This macro needs no
	library, and a signal handler may use it.

*CTRACE_PAUSE*(), *CTRACE_RESUME*()
	Switch the recording off and on, as *ctrace-pause*(1) and
	*ctrace-resume*(1) do. They need no library, do nothing while nobody
	records, and do not affect a collection.

*ctrace-plugin*(7) describes the header's other macros: the annotations,
*CTRACE_REGION*(), *CTRACE_COUNTER*(), *CTRACE_MARK*() and *CTRACE_FLOW*().

# FLAGS

*CTRACE_FLAG_TIME*
	Each call's duration.

*CTRACE_FLAG_MEMORY*
	The heap's net change in each call. This needs *-lctrace-memory*.

*CTRACE_FLAG_CPU*
	The user and system time of the process.

*CTRACE_FLAG_CAPTION*, *CTRACE_FLAG_ALIAS*, *CTRACE_FLAG_GROUPS*, *CTRACE_FLAG_HIGHLIGHT*
	That annotation.

*CTRACE_FLAG_ALL*
	All of these.

# RETURN VALUE

The functions that return *int* give 0 or a negative *errno* value.
*ctrace_dump*() gives NULL on failure, and sets *errno*.

# ERRORS

*EALREADY*
	A start while collecting, or an end while not.

*EINVAL*
	An unknown flag, a null stream, or a limit out of range.

*ENODATA*
	An output before the first start, or a timeline without
	*CTRACE_FLAG_TIME*.

*ENOMEM*
	There is no memory for the collection or the output.

The outputs also pass on the errors of their file.

# EXAMPLES

```
ctrace_start(CTRACE_FLAG_ALL);
load_user(1, "Ada");
ctrace_end();
ctrace_print(stdout);
```

# SEE ALSO

*ctrace*(1), *ctrace-plugin*(7)
