/*
 * Inserts markers, which carry a function's entry and exit through inlining:
 *
 *	int f(int n)			int f(int n)
 *	{				{
 *					    asm("ENTER f" :: caption's words);
 *	    return g(n);	=>	    try { r = g(n); } on exception { asm("LEAVE f"); }
 *					    asm("LEAVE f");
 *					    return r;
 *	}				}
 *
 * After inlining, markers that are still in their own function are removed: the ordinary entry and
 * exit probes do the same job, and allow tail calls. The markers of inlined calls, and entry
 * markers with a caption, become point probes.
 */
#ifndef CTRACE_MARKING_H
#define CTRACE_MARKING_H

void marking_register();

#endif
