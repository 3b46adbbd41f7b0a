/* The members of the page's data, which assets/page/data.js describes. */
#ifndef CTRACE_PAGE_PARTS_H
#define CTRACE_PAGE_PARTS_H

#include "common/base/json.h"
#include "converters/writers/html/overview.h"
#include "converters/writers/html/track.h"

void page_write_functions(struct json *json, const struct overview *overview);
void page_write_locks(struct json *json, const struct lock_profile *locks);

/* `texts` is as in page_texts.h. */
void page_write_paths(struct json *json, GHashTable *texts, const struct overview *overview);
void page_write_sources(struct json *json, GHashTable *texts, const struct overview *overview);

/* The tracks were read into `tracks_run`. `run` gains any function of theirs that it lacks. */
void page_write_timeline(struct json *json, GHashTable *texts, const struct tracks *tracks,
			 const struct run *tracks_run, struct run *run);

/* The member by which the page knows a thread in all its parts. */
static inline void page_write_thread_key(struct json *json, const struct thread *thread)
{
	struct thread_key of = thread_key_of(thread);
	g_autofree char *key =
		g_strdup_printf("%u.%u.%u.%ju", of.trace, of.pid, of.tid, (uintmax_t)of.image);

	json_text(json, "key", key);
}

#endif
