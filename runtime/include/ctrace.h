/* ctrace's public header: annotations, regions, and the profile from inside the program. */
#ifndef CTRACE_H
#define CTRACE_H

/*
 * Annotations go before a function's definition or prototype, or after a lambda's parameters.
 * Without the plugin they expand to nothing.
 *
 *	CTRACE_GROUP("database", "io") CTRACE_CAPTION("find row #key in #table->name")
 *	struct row *find(struct table *table, long key);
 */
#ifdef __has_attribute
#if __has_attribute(ctrace_caption)
#define CTRACE_GROUP(...) __attribute__((ctrace_group(__VA_ARGS__)))
#define CTRACE_CAPTION(text) __attribute__((ctrace_caption(text, __LINE__)))
#define CTRACE_ALIAS(name) __attribute__((ctrace_alias(name)))
#define CTRACE_HIGHLIGHT __attribute__((ctrace_highlight))
#define CTRACE_SKIP __attribute__((ctrace_skip))
#define CTRACE_HAS_PLUGIN_
#endif
#endif

#ifndef CTRACE_CAPTION
#define CTRACE_GROUP(...)
#define CTRACE_CAPTION(text)
#define CTRACE_ALIAS(name)
#define CTRACE_HIGHLIGHT
#define CTRACE_SKIP
#define CTRACE_LACKS_PLUGIN_
#endif

/*
 * Switch the recording off and on, as `ctrace pause` and `ctrace resume` do. They need no library,
 * do nothing while nobody records, and expand to nothing without the plugin.
 */
#ifdef CTRACE_HAS_PLUGIN_
#define CTRACE_PAUSE() (ctrace_set_paused_ ? ctrace_set_paused_(1) : (void)0)
#define CTRACE_RESUME() (ctrace_set_paused_ ? ctrace_set_paused_(0) : (void)0)
extern void ctrace_set_paused_(int) __asm__("__ctrace_set_paused_2")
	__attribute__((__weak__, __visibility__("hidden"), __nothrow__));
#else
#define CTRACE_PAUSE() ((void)0)
#define CTRACE_RESUME() ((void)0)
#endif

/*
 * These four are statements. They need no library, and leave no code without the plugin but that of
 * an expression, which is always evaluated, once. A caption may name any variable in scope.
 *
 *	CTRACE_REGION("name");			a row and a frame, from here to the block's end
 *	CTRACE_REGION("name", "caption");
 *	CTRACE_COUNTER("name", expression);	a number over time
 *	CTRACE_MARK("caption");			an instant
 *	CTRACE_FLOW(id);			the current call or region works on this request
 */
#ifdef CTRACE_HAS_PLUGIN_
#define CTRACE_REGION(...) CTRACE_REGION_(__VA_ARGS__)
#define CTRACE_COUNTER(name, ...)                                                                  \
	CTRACE_WITH_((__VA_ARGS__), ctrace_counter_(0, name, ctrace_value_))
#define CTRACE_MARK(caption) CTRACE_RUN_(ctrace_mark_(0, caption))
#define CTRACE_FLOW(...) CTRACE_WITH_((__VA_ARGS__), ctrace_flow_(0, ctrace_value_))
#else
#define CTRACE_REGION(...) ((void)0)
#define CTRACE_COUNTER(name, ...) CTRACE_WITH_((__VA_ARGS__), (void)ctrace_value_)
#define CTRACE_MARK(caption) ((void)0)
#define CTRACE_FLOW(...) CTRACE_WITH_((__VA_ARGS__), (void)ctrace_value_)
#endif

/* What follows serves those macros. */

#define CTRACE_INLINE_                                                                             \
	extern __inline__                                                                          \
		__attribute__((__gnu_inline__, __always_inline__, __no_instrument_function__))

#ifdef CTRACE_HAS_PLUGIN_
/* The plugin replaces the calls of these. */
#define CTRACE_PLACEHOLDER_(name)                                                                  \
	CTRACE_INLINE_ __attribute__((__nothrow__)) void name(                                     \
		int ctrace_unused __attribute__((__unused__)), ...)                                \
	{                                                                                          \
	}
CTRACE_PLACEHOLDER_(ctrace_region_)
CTRACE_PLACEHOLDER_(ctrace_mark_)
CTRACE_PLACEHOLDER_(ctrace_flow_)
#ifdef __cplusplus
/* A float would draw -Wdouble-promotion from `...`. In C, the plugin prevents that. */
extern "C++" {
template <class Number>
inline __attribute__((__nothrow__)) void ctrace_counter_(int, const char *, Number)
{
}
}
#else
CTRACE_PLACEHOLDER_(ctrace_counter_)
#endif
#endif

/*
 * GCC forgets the end of a block that holds nothing, so CTRACE_REGION_ puts something in it: a
 * block in C++, and a compound literal in C. A declaration would be in the way of labels and jumps.
 */
#ifdef __cplusplus
#ifdef CTRACE_HAS_PLUGIN_
#define CTRACE_RUN_(call) (__builtin_is_constant_evaluated() ? (void)0 : call)
#else
#define CTRACE_RUN_(call) call
#endif
#if __cplusplus >= 201103L
#define CTRACE_TYPE_(value) auto
#else
#define CTRACE_TYPE_(value) __typeof__(value)
#endif
/* The plus sign takes the number out of a std::atomic, or the like. */
#define CTRACE_WITH_(value, call)                                                                  \
	do {                                                                                       \
		CTRACE_TYPE_(+value) ctrace_value_ = +value;                                       \
		CTRACE_RUN_(call);                                                                 \
	} while (0)
#define CTRACE_REGION_(...)                                                                        \
	do {                                                                                       \
		typedef int ctrace_block_ __attribute__((__unused__));                             \
		CTRACE_RUN_(ctrace_region_(0, __VA_ARGS__));                                       \
	} while (0)
#else
#define CTRACE_RUN_(call) call
/* The comma takes the number out of a bit-field. */
#define CTRACE_WITH_(value, call)                                                                  \
	do {                                                                                       \
		__extension__ __auto_type ctrace_value_ = ((void)0, value);                        \
		call;                                                                              \
	} while (0)
#define CTRACE_REGION_(...) ctrace_region_(__extension__(int){ 0 }, __VA_ARGS__)
#endif

#if !__STDC_HOSTED__
#define CTRACE_INSPECT(name, ...) ((void)(__VA_ARGS__))
#else
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/*
 * The C API needs -lctrace. Functions that return int give 0 or a negative errno value. Any thread
 * may call them, but no signal handler.
 */

#define CTRACE_FLAG_TIME 0x01U   /* usec and pusec */
#define CTRACE_FLAG_MEMORY 0x02U /* bytes; needs -lctrace-memory */
#define CTRACE_FLAG_CPU 0x04U    /* utime and stime */
#define CTRACE_FLAG_CAPTION 0x08U
#define CTRACE_FLAG_ALIAS 0x10U
#define CTRACE_FLAG_GROUPS 0x20U
#define CTRACE_FLAG_HIGHLIGHT 0x40U
#define CTRACE_FLAG_ALL 0x7fU

/* Begins to collect the calls of all threads, in place of the profile collected before. */
int ctrace_start(unsigned flags);

/* Stops, and closes the calls that are open. */
int ctrace_end(void);

/* The memory that each later collection may fill: 256 MiB at first, from 64 KiB to 16 GiB. */
int ctrace_set_limit(size_t bytes);

/* The outputs end the collection if it is under way. Each may be called any number of times. */
int ctrace_print(FILE *out);
int ctrace_json(FILE *out);
int ctrace_trace_event_json(const char *path);

/* An absent text is NULL, an absent `bytes` is this, and any other absent number is -1. */
#define CTRACE_NO_BYTES (-__LONG_MAX__ - 1)

struct ctrace_entry {
	const char *file;     /* where the call was made */
	const char *function; /* of a member: without its class and parameters */
#ifdef __cplusplus
	const char *class_name;
#else
	__extension__ union {
		const char *class_name;
		const char *class;
	};
#endif
	const char *const *groups; /* ends with NULL */
	const char *caption;
	double usec;  /* the call's duration without the probes' cost */
	double pusec; /* its own probes' cost */
	long bytes;   /* the heap's net change, callees included */
	int lineno;
	int level;
	int parent; /* an index of `stack` */
	int tid;
	int highlight;
	int unfinished;   /* it was still open when the collection ended */
	long reserved[4]; /* so that later fields leave the array as it is */
};

struct ctrace_profile {
	long utime; /* of the process during the collection, in microseconds */
	long stime;
	size_t count;
	struct ctrace_entry *stack;  /* {main}, then each thread's calls in order of entry */
	const char *const *warnings; /* ends with NULL */
	unsigned flags;              /* what was collected */
	int complete;                /* 0 if calls are missing */
};

/* The profile lasts until it is freed. On failure, returns NULL and sets errno. */
struct ctrace_profile *ctrace_dump(void);
void ctrace_profile_free(struct ctrace_profile *profile);

/*
 * CTRACE_INSPECT("name", expression) notes a value in the current call: its type, and its members
 * and elements to depth 2. The expression is evaluated once, whether or not calls are being
 * collected. It needs no library. Without the plugin, only the name and the place are noted.
 */
#define CTRACE_INSPECT(name, ...) CTRACE_INSPECT_(name, (__VA_ARGS__))

/* What follows serves that macro. */

__attribute__((__weak__)) void ctrace_inspect_1(const char *, const char *, int, const char *,
						const volatile void *);

#pragma GCC visibility pop

CTRACE_INLINE_ void ctrace_inspect_at_(const char *ctrace_name, const char *ctrace_file,
				       int ctrace_line, const char *ctrace_shape,
				       const volatile void *ctrace_object)
{
	if (ctrace_inspect_1)
		ctrace_inspect_1(ctrace_name, ctrace_file, ctrace_line, ctrace_shape,
				 ctrace_object);
}

#if defined __cplusplus && __cplusplus >= 201103L
#define CTRACE_NULL_ nullptr
#else
#define CTRACE_NULL_ NULL
#endif

#ifdef CTRACE_HAS_PLUGIN_
/* The plugin replaces the calls of these two. A null pointer to a type stands for that type. */
CTRACE_INLINE_ const char *ctrace_shape_of_(int ctrace_unused __attribute__((__unused__)), ...)
{
	return CTRACE_NULL_;
}

CTRACE_INLINE_ const void *ctrace_address_of_(int ctrace_unused __attribute__((__unused__)), ...)
{
	return CTRACE_NULL_;
}
#endif

#ifdef __cplusplus
}

extern "C++" {
template <class Type>
inline __attribute__((__always_inline__, __no_instrument_function__)) void
ctrace_inspect_object_(const char *ctrace_name, const char *ctrace_file, int ctrace_line,
		       const Type &ctrace_object __attribute__((__unused__)))
{
#ifdef CTRACE_HAS_PLUGIN_
	ctrace_inspect_at_(
		ctrace_name, ctrace_file, ctrace_line,
		ctrace_shape_of_(0, static_cast<Type *>(CTRACE_NULL_)),
		reinterpret_cast<const volatile void *>(__builtin_addressof(ctrace_object)));
#else
	ctrace_inspect_at_(ctrace_name, ctrace_file, ctrace_line, CTRACE_NULL_, CTRACE_NULL_);
#endif
}
}

#define CTRACE_INSPECT_(name, value) ctrace_inspect_object_(name, __FILE__, __LINE__, value)
#elif defined CTRACE_HAS_PLUGIN_
/* An array, which counts as a pointer here, must keep its type; a bit-field must lose it. */
#define CTRACE_TYPE_OF_(value)                                                                     \
	(__typeof__(__builtin_choose_expr(__builtin_classify_type(value) ==                        \
						  __builtin_classify_type(""),                     \
					  value, ((void)0, value))) *)0
#define CTRACE_INSPECT_(name, value)                                                               \
	ctrace_inspect_at_(name, __FILE__, __LINE__, ctrace_shape_of_(0, CTRACE_TYPE_OF_(value)),  \
			   ctrace_address_of_(0, CTRACE_TYPE_OF_(value), value))
#else
#define CTRACE_INSPECT_(name, value)                                                               \
	((void)(value), ctrace_inspect_at_(name, __FILE__, __LINE__, NULL, NULL))
#endif

#endif /* __STDC_HOSTED__ */

#endif
