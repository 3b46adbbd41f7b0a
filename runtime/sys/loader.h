/* All that the runtime asks of the dynamic loader. static/loader.c answers where there is none. */
#ifndef CTRACE_LOADER_H
#define CTRACE_LOADER_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

typedef int clock_reader(clockid_t, struct timespec *);

/* Where CTRACE_RUNTIME_FILE lies, among the helper programs; NULL if that is not known. */
const char *loader_runtime_path(void);

bool loader_is_in_runtime(uintptr_t address);

/* Lets later modules find this runtime by its name. */
void loader_register_runtime(void);

/* NULL if nothing that is loaded has the symbol. */
void *loader_find(const char *symbol);

/* The C library's own, whatever has replaced it. NULL if that cannot be told. */
void *loader_find_in_libc(const char *symbol);

/* Whether the function is defined by a module with probes. */
bool loader_has_probed(const char *symbol);

/* Why no library can be loaded from here; NULL if one can. */
const char *loader_obstacle(void);

/* Loads a library and returns its symbol; or NULL, and sets *cause. Check for an obstacle first. */
void *loader_load(const char *path, const char *symbol, const char **cause);

/* Not clock_gettime(), which libfaketime, a sanitizer or the program may replace. May be NULL. */
clock_reader *loader_true_clock(void);

#endif
