/* ctrace's public header. */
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
#endif
#endif

#ifndef CTRACE_CAPTION
#define CTRACE_GROUP(...)
#define CTRACE_CAPTION(text)
#define CTRACE_ALIAS(name)
#define CTRACE_HIGHLIGHT
#define CTRACE_SKIP
#endif

#endif
