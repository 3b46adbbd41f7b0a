#include "runtime/lttng/ust/sigmask_hook.h"

#include <dlfcn.h>
#include <link.h>
#include <lttng/ust-thread.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct library {
	const struct link_map *map;
	uintptr_t protected_begin, protected_end; /* the pages that the loader has made read-only */
};

static int block_all(int how, const sigset_t *set, sigset_t *old)
{
	sigset_t all;

	sigfillset(&all);
	return pthread_sigmask(how, how == SIG_BLOCK && set ? &all : set, old);
}

static uintptr_t dynamic_entry(const struct link_map *map, Elf64_Sxword tag)
{
	const Elf64_Dyn *entry = map->l_ld;

	while (entry->d_tag != DT_NULL && entry->d_tag != tag)
		entry++;
	return entry->d_un.d_ptr;
}

/* Returns the slot through which the library calls the function, or NULL. */
static void **find_slot(const struct link_map *map, const char *name, Elf64_Sxword table,
			Elf64_Sxword table_bytes)
{
	const Elf64_Rela *relocations = (const Elf64_Rela *)dynamic_entry(map, table);
	const Elf64_Sym *symbols = (const Elf64_Sym *)dynamic_entry(map, DT_SYMTAB);
	const char *names = (const char *)dynamic_entry(map, DT_STRTAB);

	for (size_t i = 0; i < dynamic_entry(map, table_bytes) / sizeof *relocations; i++)
		if (strcmp(names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name, name) == 0)
			return (void **)(map->l_addr + relocations[i].r_offset);
	return NULL;
}

static int find_protected_pages(struct dl_phdr_info *object, size_t size, void *context)
{
	struct library *library = context;
	uintptr_t page = getpagesize();

	(void)size;
	for (size_t i = 0; object->dlpi_addr == library->map->l_addr && i < object->dlpi_phnum;
	     i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];
		uintptr_t begin = object->dlpi_addr + segment->p_vaddr;

		if (segment->p_type == PT_GNU_RELRO) {
			library->protected_begin = begin & -page;
			library->protected_end = (begin + segment->p_memsz) & -page;
		}
	}
	return 0;
}

bool sigmask_hook_install(void)
{
	struct library library = { 0 };
	Dl_info found;

	if (!dladdr1((void *)lttng_ust_init_thread, &found, (void **)&library.map,
		     RTLD_DL_LINKMAP) ||
	    !strstr(found.dli_fname, "liblttng-ust"))
		return false;
	dl_iterate_phdr(find_protected_pages, &library);

	void **slot = find_slot(library.map, "pthread_sigmask", DT_JMPREL, DT_PLTRELSZ)
			      ?: find_slot(library.map, "pthread_sigmask", DT_RELA, DT_RELASZ);
	void *pages = (void *)library.protected_begin;
	size_t bytes = library.protected_end - library.protected_begin;

	if (!slot || mprotect(pages, bytes, PROT_READ | PROT_WRITE))
		return false;
	__atomic_store_n(slot, (void *)block_all, __ATOMIC_RELAXED);
	mprotect(pages, bytes, PROT_READ);
	return true;
}
