*-o*, *--output*=_FILE_
	Write to _FILE_, compressed if it ends in *.gz*. An existing file is
	replaced only once the new one is whole.

*--raw*
	Leave the probes' own cost in the times.

*--command-line*
	In pages, pictures and exports, name the program with its arguments.
	They are left out by default, since they may hold secrets.

*--names*=_FORM_
	With *short*, the default, text and pictures shorten names of over 80
	characters, and keep them distinct. *full* prints them whole.

*--idle*
	Keep the waiting of threads that only wait. Text and pictures otherwise
	leave it out, and say so in one line.

*--no-pager*
	On a terminal, do not show the output through *$CTRACE_PAGER*, *$PAGER*
	or *less*(1).

*-h*, *--help*
	List the options.

# FILTERS

Filters combine, and those with lists may be repeated. The time of a call that
is left out stays with its nearest caller that is kept. A filter that matches
nothing is an error. Every output names the filters. Where a filter makes
the number of a function's counted calls an estimate, a *~* marks it.

*--inside*=_GLOB_,...
	Keep these functions, which become roots, and their callees.

*--not-inside*=_GLOB_,...
	Leave out these functions and their callees.

*--caption*=_GLOB_,...
	Keep the calls whose whole caption matches, and their callees.

*--flow*=_ID_,...
	Keep the calls that worked on these requests, and their callees.

*--hide*=_GLOB_,...
	Charge these functions to their callers, and keep their callees.

*--hide-file*=_GLOB_,...
	Do the same for the functions of these files or folders.

*--hide-system*
	Do the same for libraries, and for the code of system headers.

*--group*=_GLOB_,...
	Keep the functions in these groups.

*--depth*=_N_
	Keep the outermost _N_ levels of what the other filters keep.

*--min-duration*=_TIME_
	Keep the calls that last at least this long.

*--no-library-calls*
	Charge the calls of libraries to their callers.

*--pid*=_N_,...
	Keep these processes.

*--tid*=_N_,...
	Keep these threads.

*--range*=_A_~_B_
	Keep this period, counted from each trace's beginning. Either end may be
	left out.
