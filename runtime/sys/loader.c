#include "runtime/sys/loader.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

#include "common/abi/module_note.h"
#include "common/abi/probe_abi.h"

/* The program must not find our failure in dlerror(). */
static void *quietly(void *result)
{
	if (!result)
		dlerror();
	return result;
}

const char *loader_runtime_path(void)
{
	static const char inside;
	Dl_info self;

	return dladdr(&inside, &self) ? self.dli_fname : NULL;
}

bool loader_is_in_runtime(uintptr_t address)
{
	/* The linker defines these, and puts the code between them. */
	extern const char begin[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
	extern const char end[] __asm__("_DYNAMIC") __attribute__((visibility("hidden")));

	return address >= (uintptr_t)begin && address < (uintptr_t)end;
}

/* glibc has a global scope only in its first namespace, and crashes on RTLD_GLOBAL in others. */
static bool has_global_scope(void)
{
	Dl_info self;
	void *runtime;
	Lmid_t space;

	return dladdr1((void *)has_global_scope, &self, &runtime, RTLD_DL_LINKMAP) &&
	       dlinfo(runtime, RTLD_DI_LMID, &space) == 0 && space == LM_ID_BASE;
}

/*
 * Later modules then find the runtime whatever has become of the environment. It is done now, so
 * that the loader's note of the name does not pass for the program's leak.
 */
void loader_register_runtime(void)
{
	if (quietly(dlopen(CTRACE_RUNTIME_FILE, RTLD_NOW | RTLD_NOLOAD)) && has_global_scope())
		quietly(dlopen(CTRACE_RUNTIME_FILE, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL));
}

void *loader_find(const char *symbol)
{
	return quietly(dlsym(RTLD_DEFAULT, symbol));
}

void *loader_find_in_libc(const char *symbol)
{
	void *libc = quietly(dlopen(LIBC_SO, RTLD_NOW | RTLD_NOLOAD));

	return libc ? quietly(dlsym(libc, symbol)) : NULL;
}

/* LTTng-UST asks for RTLD_GLOBAL as it loads. */
static int is_probed_object(struct dl_phdr_info *object, size_t size, void *map)
{
	(void)size;
	return object->dlpi_addr == ((struct link_map *)map)->l_addr && module_state_of(object);
}

bool loader_has_probed(const char *symbol)
{
	void *address = loader_find(symbol), *map;
	const Elf64_Sym *entry = NULL;
	Dl_info found;

	/* A program that takes a function's address may have a stub for it, which defines nothing.
	 */
	return dladdr1(address, &found, (void **)&entry, RTLD_DL_SYMENT) && entry &&
	       entry->st_shndx != SHN_UNDEF && dladdr1(address, &found, &map, RTLD_DL_LINKMAP) &&
	       dl_iterate_phdr(is_probed_object, map);
}

const char *loader_obstacle(void)
{
	return has_global_scope() ? NULL
				  : "dlmopen has loaded this library into a namespace of its own";
}

void *loader_load(const char *path, const char *symbol, const char **cause)
{
	void *library = dlopen(path, RTLD_NOW);
	void *found = library ? dlsym(library, symbol) : NULL;

	if (!found)
		*cause = dlerror();
	return found;
}

clock_reader *loader_true_clock(void)
{
	void *vdso = quietly(dlopen("linux-vdso.so.1", RTLD_NOW | RTLD_NOLOAD));
	void *reader = vdso ? quietly(dlsym(vdso, "__vdso_clock_gettime")) : NULL;

	/* Processors differ in its name. */
	if (vdso && !reader)
		reader = quietly(dlsym(vdso, "__kernel_clock_gettime"));
	return reader ? reader : loader_find_in_libc("clock_gettime");
}
