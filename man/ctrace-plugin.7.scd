CTRACE-PLUGIN(7) "ctrace @VERSION@"

# NAME

ctrace-plugin - the GCC plugin that inserts ctrace's probes

# SYNOPSIS

*gcc -fplugin=ctrace.so* [*-fplugin-arg-ctrace-*_ARGUMENT_...] _FILE_...

*gcc $(ctrace flags)* [*-fplugin-arg-ctrace-*_ARGUMENT_...] _FILE_...

# DESCRIPTION

The plugin probes every function that survives inlining, and every annotated
function even where it is inlined. It leaves *no_instrument_function* and
*naked* functions alone. No other flag is needed: no *-g*, and no
library.

The first form needs ctrace in _/usr_ or _/usr/local_. The plugin
serves the compilers that it was built for, and tells any other how to add it.
Files with probes take no part in link-time optimisation.

# ARGUMENTS

Each goes after *-fplugin*, and may repeat. An exclusion beats an
inclusion.

*include*=_GLOB_,...
	Probe only these functions, by qualified name without parameters, or by alias.

*exclude*=_GLOB_,...
	Do not probe these functions.

*include-file*=_GLOB_,...
	Probe only the functions in these files. A pattern may match from any folder
	on.

*exclude-file*=_GLOB_,...
	Do not probe the functions in these files.

*annotated-only*
	Probe annotated functions alone.

*min-size*=_N_
	Skip loop-free functions of fewer than _N_ statements, unless they are
	annotated.

*before-inlining*
	Probe every function of the source, so that counts equal gcov's.

*annotations*=_FILE_
	Read more annotations from _FILE_; of several files, only the last.
	Each line is _GLOB_,...*:* and tags. *#* begins a comment.
	They override the source's, and a later line overrides an earlier one.

*unchecked-captions*
	Read caption values without checking that their addresses are mapped.

*no-library-calls*
	Give calls of library functions no probes, and so no rows.

*instructions*
	Also count executed instructions, with no hardware counter.

*verbose*
	Say what was probed, and why not.

# ANNOTATIONS

Write each as a tag in a doc comment directly above a definition, or as a macro
from _ctrace.h_ before a definition or a prototype. Both compile without
the plugin.

*@ProfileCaption*("_TEXT_"), *CTRACE_CAPTION*("_TEXT_")
	Text for each call, filled in from its values. See CAPTIONS.

*@ProfileGroup*("_NAME_", ...), *CTRACE_GROUP*("_NAME_", ...)
	The function's groups. Callees do not inherit them.

*@ProfileAlias*("_NAME_"), *CTRACE_ALIAS*("_NAME_")
	The name that every output shows.

*@ProfileHighlight*, *CTRACE_HIGHLIGHT*
	Mark the calls in the pictures.

*@ProfileSkip*, *CTRACE_SKIP*
	Give the function no probe.

# REGIONS, COUNTERS, MARKS AND FLOWS

These macros from _ctrace.h_ are statements. They need no library, and
work in a function without probes; only *exclude* and *exclude-file*
remove them. A caption may name any variable in scope. An expression is
evaluated once, with or without the plugin.

*CTRACE_REGION*("_NAME_"), *CTRACE_REGION*("_NAME_", "_TEXT_")
	A row and a frame, from here to the end of the block, however it is left.

*CTRACE_COUNTER*("_NAME_", _EXPRESSION_)
	A number over time.

*CTRACE_MARK*("_TEXT_")
	An instant, with a caption.

*CTRACE_FLOW*(_ID_)
	The current call or region works on this request, an integer or a pointer.

# CAPTIONS

*#1*, *#key*, *#{key}*
	The first parameter, or a variable by name. *##* is a plain *#*.

*#table->name*, *#items[i].name*, *#rows.size()*
	A member, an element, and the size of an array or a standard container.

*#return*, *#return->size*, *#{buffer:text(return)}*
	The function's result, read when it returns. A call that does not return
	shows *(no result)*. Such a function makes no tail calls.

*#{argv[1 of argc]}*
	An element, or *(none)* unless the index is below the count.

*#{p:text}*, *#{key.data:text(key.size)}*
	Any pointer as text: up to a zero byte, or so many bytes and no more.

*#{flags:hex}*
	An integer or a pointer in hexadecimal.

Atomics, optionals, durations, paths and smart pointers show their values.
A bad pointer shows as *(null)* or *(unreadable)*.

# EXAMPLES

```
/** @ProfileCaption("find row #key in #table->name") */
struct row *find(struct table *table, long key) { ... }
```

```
gcc -O2 -fplugin=ctrace.so -fplugin-arg-ctrace-min-size=10 -c db.c
```

# SEE ALSO

*ctrace*(1), *ctrace-doctor*(1), *ctrace-flags*(1), *gcc*(1),
*ctrace*(3)
