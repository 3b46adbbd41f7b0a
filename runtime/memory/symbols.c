#include "runtime/memory/symbols.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

bool symbols_share_module(const void *one, const void *other)
{
	Dl_info first;
	Dl_info second;

	return dladdr(one, &first) && dladdr(other, &second) && first.dli_fbase == second.dli_fbase;
}

bool symbol_is_ours(const void *address)
{
	return symbols_share_module(address, (const void *)symbol_is_ours);
}

struct module_query {
	size_t to_skip;
	char path[PATH_MAX];
};

/* Only copies: dlopen() in here would take the loader's two locks in the wrong order. */
static int copy_path(struct dl_phdr_info *module, size_t size, void *argument)
{
	struct module_query *query = argument;

	(void)size;
	if (query->to_skip--)
		return 0;
	snprintf(query->path, sizeof query->path, "%s", module->dlpi_name);
	return 1;
}

static void *find_from(const char *path, const char *name)
{
	void *module = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);

	if (!module)
		return NULL;

	void *found = dlsym(module, name);
	Dl_info home;

	if (found && !symbol_is_ours(found) && dladdr(found, &home))
		dlopen(home.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
	else
		found = NULL;
	dlclose(module);
	return found;
}

void *symbol_find_in_any_module(const char *name)
{
	struct module_query query;
	void *found = dlsym(RTLD_NEXT, name);

	/* Module 0 is the program. */
	for (size_t i = 1; !found; i++) {
		query.to_skip = i;
		if (!dl_iterate_phdr(copy_path, &query))
			break;
		found = find_from(query.path, name);
	}
	return found;
}
