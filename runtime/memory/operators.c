/*
 * C++'s operators new and delete. Each is passed on to the one that the program would have called,
 * which keeps new handlers, bad_alloc and replaced operators as they are, and this file free of any
 * C++ library. Most end in malloc() and free() and are counted there. Those that come with an
 * allocator, as jemalloc's do, need not, and are counted here.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "runtime/memory/symbols.h"
#include "runtime/memory/watcher.h"

/* Mangled names, each with its array form. `true` marks a new that is given an alignment. */
#define NEW_FORMS(X, parameters, is_aligned)                                                       \
	X(_Znw##parameters, is_aligned) X(_Zna##parameters, is_aligned)
#define DELETE_FORMS(X, parameters) X(_Zdl##parameters, false) X(_Zda##parameters, false)

#define EACH_NEW(X)                                                                                \
	NEW_FORMS(X, m, false)                                                                     \
	NEW_FORMS(X, mRKSt9nothrow_t, false)                                                       \
	NEW_FORMS(X, mSt11align_val_t, true)                                                       \
	NEW_FORMS(X, mSt11align_val_tRKSt9nothrow_t, true)

#define EACH_DELETE(X)                                                                             \
	DELETE_FORMS(X, Pv)                                                                        \
	DELETE_FORMS(X, Pvm)                                                                       \
	DELETE_FORMS(X, PvRKSt9nothrow_t)                                                          \
	DELETE_FORMS(X, PvSt11align_val_t)                                                         \
	DELETE_FORMS(X, PvmSt11align_val_t)                                                        \
	DELETE_FORMS(X, PvSt11align_val_tRKSt9nothrow_t)

/* Every form's arguments fit three integer registers, so two types serve for all. */
typedef void *new_function(size_t bytes, size_t second, size_t third);
typedef void delete_function(void *address, size_t second, size_t third);

struct form {
	const char *name;
	void *next;
	bool comes_with_allocator;
};

#define INDEX(symbol, is_aligned) FORM##symbol,
#define FORM(symbol, is_aligned) { .name = #symbol },

enum {
	EACH_NEW(INDEX) EACH_DELETE(INDEX) FORM_COUNT
};

static struct form forms[FORM_COUNT] = { EACH_NEW(FORM) EACH_DELETE(FORM) };

static void *find_global(const char *name)
{
	return dlsym(RTLD_NEXT, name);
}

/* All at once: a later search could wait for a dlopen() that waits for this thread. */
static __attribute__((noinline)) void find_forms(void *(*find)(const char *name))
{
	int saved_errno = errno;
	bool was_muted = watched_thread.is_muted;

	watched_thread.is_muted = true;

	void *next_malloc = find_global("malloc");

	for (struct form *form = forms; form < forms + FORM_COUNT; form++) {
		void *next =
			__atomic_load_n(&form->next, __ATOMIC_RELAXED) ? NULL : find(form->name);

		if (!next)
			continue;
		__atomic_store_n(&form->comes_with_allocator,
				 symbols_share_module(next, next_malloc), __ATOMIC_RELAXED);
		/* Release: next_of() then sees what the line above stored. */
		__atomic_store_n(&form->next, next, __ATOMIC_RELEASE);
	}
	/* A search that succeeds drops the message of one that failed, and frees it. */
	find_global("malloc");
	watched_thread.is_muted = was_muted;
	errno = saved_errno;
}

/* Every C++ library has it. A search that fails allocates, so C programs are spared it. */
extern void __gxx_personality_v0(void) __attribute__((weak));

/*
 * Early, since a search at the first use would wipe a dlerror() that the program has yet to read.
 */
static __attribute__((constructor)) void find_global_forms(void)
{
	if (__gxx_personality_v0)
		find_forms(find_global);
}

static void *next_of(struct form *form)
{
	if (!__atomic_load_n(&form->next, __ATOMIC_ACQUIRE))
		find_forms(symbol_find_in_any_module);
	/* Without the watcher the loader would have refused a caller whose operator is nowhere. */
	if (!form->next)
		abort();
	return form->next;
}

static void *pass_new(struct form *form, bool is_aligned, size_t bytes, size_t second, size_t third)
{
	new_function *next = next_of(form);
	/* What a C++ library asks malloc() for. */
	size_t padded_bytes = roundup(MAX(bytes, 1), is_aligned && second ? second : 1);

	if ((padded_bytes == bytes && !form->comes_with_allocator) || !watcher_begin())
		return next(bytes, second, third);
	watched_thread.padded_bytes = padded_bytes;
	watched_thread.asked_bytes = bytes;

	void *address = next(bytes, second, third);

	watched_thread.padded_bytes = watched_thread.asked_bytes = 0;
	return form->comes_with_allocator ? watcher_allocated(address, bytes) : address;
}

static void pass_delete(struct form *form, void *address, size_t second, size_t third)
{
	delete_function *next = next_of(form);

	if (form->comes_with_allocator)
		watcher_freeing(address);
	next(address, second, third);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): it takes the definition for a product */
#define DEFINE_NEW(symbol, is_aligned)                                                             \
	EXPORTED void *symbol(size_t bytes, size_t second, size_t third)                           \
	{                                                                                          \
		return pass_new(&forms[FORM##symbol], is_aligned, bytes, second, third);           \
	}
/* NOLINTEND(bugprone-macro-parentheses) */

#define DEFINE_DELETE(symbol, is_aligned)                                                          \
	EXPORTED void symbol(void *address, size_t second, size_t third)                           \
	{                                                                                          \
		pass_delete(&forms[FORM##symbol], address, second, third);                         \
	}

EACH_NEW(DEFINE_NEW)
EACH_DELETE(DEFINE_DELETE)
