/*
 * Makes traces from scripts. A script is words with spaces between them; a tick is a nanosecond.
 *
 *   @120          the time from here on
 *   main{         an entry. After the name may come, in this order:
 *                   :12       the line of the call, in "caller.c"; else it has no call site
 *                   (text)    its caption; declare the function with a template of one #{s}
 *   }             an exit
 *   }?  }~        an inferred exit; a suspension
 *   ~main{        resumes a call
 *   +main{        enters a part split off the innermost call
 *   ^main         a reentry
 *   thread=7      what follows is this thread's; at first the tid is the pid
 *   end           the thread ends
 *   pause=30      the recorder's own work
 *   cost=10,30    the probes' cost from here on: inside a call, and in all
 *   alloc=3,64    block 3 gets 64 bytes; likewise free=3,64
 *   executed=9    instructions
 *   extension=7,3 an extension of kind 7 with 3 bytes, which count up from 0
 *   define=f      defines a function, and does not call it
 *   |             a new packet
 *
 *   counting=3    counting begins, or its cost changes: a unit of work takes 3 ticks
 *   counting=off  counting ends. Without this, the stream gets a counter file.
 *   f>g=500       f has made 500 more counted calls of g. Also >g=1 for a root, f>g:12=1 with a
 *                 line, f>+f=1 for a part split off, and f>g=500,70 for a counter that starts at 70
 *   f>g=500!      the same, but only the counter file has them
 *   *g{           opens a piece of a counted call; *+g{ of a part split off it
 *   sample=2      a sample that has opened 2 pieces. It stands for 1000 ticks; sample=2,50 for 50
 *   timer=1400    from here on the thread has a timer, with that period; timer=0 for none
 *   found=f       a timer sample in f
 *   work=9        units of work since the record before
 *
 * "@0 main{ @10 parse:7{ @30 } @50 }". A function is at line 1 of "NAME.c", unless declared.
 */
#ifndef CTRACE_SYNTHETIC_H
#define CTRACE_SYNTHETIC_H

#include <glib.h>

#include "converters/analysis/filter/filter.h"
#include "converters/model/call.h"

struct synthetic {
	char *path;      /* a temporary trace directory */
	char *recording; /* the folder in it that has the files */
	/* For the streams that follow. At first: pid 100, no cost, PACKET_LAST. */
	struct trace_process process;
	struct trace_mode mode; /* is written if it has flags; with open calls, begin the script
				   with a time */
	enum trace_packet_state last_state;
	struct trace_status status; /* is saved with each stream and note */
	GArray *notes;
	GHashTable *declared;
};

struct synthetic *synthetic_new(void);
void synthetic_free(struct synthetic *trace); /* removes the directory */

/* Says what `word` means in scripts. NULL strings get defaults; the others must last. */
void synthetic_declare(struct synthetic *trace, const char *word, const struct function *function);

void synthetic_stream(struct synthetic *trace, const char *script);
void synthetic_note(struct synthetic *trace, const struct trace_note *note);

/* traces_read(), with the heap's pre-pass and a filter, which may be NULL. */
int read_as_commands_do(struct run *run, const char *const *paths, const struct filter *filter,
			struct consumer *consumer, struct error *error);

/* Reads the trace, and aborts if that fails. `filter` may be NULL. The caller frees the run. */
struct run *synthetic_read(const struct synthetic *trace, const struct filter *filter,
			   struct consumer *consumer);

/* All of the above, for one stream. */
struct run *synthetic_play(const char *script, struct consumer *consumer);

#endif
