/* A static program has no loader: dlopen() there would bring in a second C library. */
#include "runtime/sys/loader.h"

#include <stdlib.h>

#include "common/abi/probe_abi.h"

extern clock_reader __clock_gettime;

/* It is missing from a program that uses the C API but has no probes. */
extern const char *const built_beside __asm__(CTRACE_RUNTIME_PATH_SYMBOL) __attribute__((weak));

const char *loader_runtime_path(void)
{
	const char *path = secure_getenv(CTRACE_RUNTIME_VARIABLE);

	if (path && *path)
		return path;
	return &built_beside ? built_beside : NULL;
}

/* This file is linked first, and end.c last. */
bool loader_is_in_runtime(uintptr_t address)
{
	extern const char runtime_code_end[] __attribute__((visibility("hidden")));

	return address >= (uintptr_t)loader_is_in_runtime && address < (uintptr_t)runtime_code_end;
}

void loader_register_runtime(void)
{
}

void *loader_find(const char *symbol)
{
	(void)symbol;
	return NULL;
}

void *loader_find_in_libc(const char *symbol)
{
	return loader_find(symbol);
}

bool loader_has_probed(const char *symbol)
{
	return loader_find(symbol);
}

const char *loader_obstacle(void)
{
	return "this program is static";
}

void *loader_load(const char *path, const char *symbol, const char **cause)
{
	(void)path;
	(void)symbol;
	*cause = loader_obstacle();
	return NULL;
}

clock_reader *loader_true_clock(void)
{
	return __clock_gettime;
}
