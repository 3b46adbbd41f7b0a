#include "cli/attach/order.h"

#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/utsname.h>

#include "common/base/command_line.h"
#include "runtime/machine/machine.h"
#include "runtime/sys/proc.h"

static char *read_proc(int pid, const char *name, gsize *size)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
	char *text = NULL;

	*size = 0;
	return g_file_get_contents(path, &text, size, NULL) ? text : g_strdup("");
}

/* A server may have overwritten its arguments with a title, and zeros after it. */
static void name_process(int pid, struct process_facts *facts)
{
	g_autoptr(GPtrArray) words = g_ptr_array_new();
	struct utsname machine;
	gsize size, name_size;
	g_autofree char *arguments = read_proc(pid, "cmdline", &size);
	g_autofree char *name = read_proc(pid, "comm", &name_size);
	g_autofree char *link = g_strdup_printf("/proc/%d/exe", pid);
	g_autofree char *path = g_file_read_link(link, NULL);

	while (size && !arguments[size - 1])
		size--;
	for (gsize at = 0; at < size; at += strlen(arguments + at) + 1)
		g_ptr_array_add(words, arguments + at);
	command_line_quote(facts->command_line, sizeof facts->command_line, (int)words->len,
			   (char **)words->pdata);
	name[name_size ? name_size - 1 : 0] = 0;
	g_strlcpy(facts->thread_name, name, sizeof facts->thread_name);
	if (path && g_str_has_suffix(path, " (deleted)"))
		*strrchr(path, ' ') = 0;
	g_strlcpy(facts->program, path ? basename(path) : name, sizeof facts->program);
	uname(&machine);
	g_strlcpy(facts->host, machine.nodename, sizeof facts->host);
}

static uint64_t limit_of(int pid, const char *label)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/limits", pid);
	int64_t limit;

	return proc_numbers_of(path, label, &limit, 1) ? (uint64_t)limit : RLIM_INFINITY;
}

static void read_variable(const struct target *target, const char *object, const char *name,
			  void *to, size_t bytes)
{
	uintptr_t address = target_symbol(target, object, name);

	if (address)
		target_read(target, address, to, bytes);
}

static void describe(const struct target *target, struct attach_order *order)
{
	struct process_facts *facts = &order->facts;
	uint32_t pid_namespace = namespace_of(target->task, "pid"), rseq_size = 0;
	struct {
		uint32_t bits, count, offset;
	} tid_field = { 0 }; /* as glibc describes it to debuggers */

	order->pid_namespace = pid_namespace == order->status.pid_namespace ? 0 : pid_namespace;
	name_process(target->task, facts);
	facts->spare_addresses = limit_of(target->task, "Max address space") / ADDRESS_SPACE_SHARE;
	read_variable(target, LOADER, "__libc_stack_end", &facts->main_stack_top,
		      sizeof facts->main_stack_top);
	read_variable(target, LOADER, "__rseq_offset", &facts->rseq_offset,
		      sizeof facts->rseq_offset);
	read_variable(target, LOADER, "__rseq_size", &rseq_size, sizeof rseq_size);
	read_variable(target, LIBC, "_thread_db_pthread_tid", &tid_field, sizeof tid_field);
	facts->heap_start = proc_stat_of(target->task).heap_start;
	facts->heap_end_at = target_symbol(target, LIBC, "__curbrk");
	facts->has_rseq = rseq_size;
	facts->tid_offset = tid_field.offset;
	order->imports =
		(struct libc_imports){ target_symbol(target, LIBC, "pthread_key_create"),
				       target_symbol(target, LIBC, "pthread_key_delete"),
				       target_symbol(target, LIBC, "pthread_setspecific"),
				       target_symbol(target, LIBC, "__errno_location"),
				       target_symbol(target, "[vdso]", "__vdso_clock_gettime") };
}

/* Lays the file out as it will lie in memory. Returns NULL if it is not what the build made. */
static GArray *lay_out_image(const char *path, struct attach_head *head)
{
	g_autofree char *bytes = NULL;
	gsize size = 0;

	g_file_get_contents(path, &bytes, &size, NULL);

	const Elf64_Ehdr *file = (const Elf64_Ehdr *)bytes;

	if (size < sizeof *file || memcmp(file->e_ident, ELFMAG, SELFMAG) != 0 ||
	    file->e_phoff + file->e_phnum * sizeof(Elf64_Phdr) > size)
		return NULL;

	g_autoptr(GArray) image = g_array_new(false, true, 1);
	const Elf64_Phdr *parts = (const Elf64_Phdr *)(bytes + file->e_phoff);

	for (const Elf64_Phdr *part = parts; part < parts + file->e_phnum; part++) {
		if (part->p_type != PT_LOAD)
			continue;
		if (part->p_offset + part->p_filesz > size)
			return NULL;
		g_array_set_size(image, roundup(part->p_vaddr + part->p_memsz, MACHINE_PAGE_BYTES));
		memcpy(image->data + part->p_vaddr, bytes + part->p_offset, part->p_filesz);
		if (part->p_flags & PF_X) {
			head->code_at = part->p_vaddr;
			head->code_bytes = part->p_memsz;
		}
	}
	head->entry_at = file->e_entry;
	head->image_at = roundup(sizeof(struct attach_order), MACHINE_PAGE_BYTES);
	head->image_bytes = image->len;
	return g_steal_pointer(&image);
}

static bool has_runtime(struct target *target)
{
	struct attach_anchor anchor = { 0 };

	target_read(target, target_anchor(target), &anchor, sizeof anchor);
	return anchor.runtime;
}

static int check_image_fits(const struct target *target, const struct attach_order *order,
			    struct error *error)
{
	const struct libc_imports *imports = &order->imports;

	if (!imports->pthread_key_create || !imports->pthread_key_delete ||
	    !imports->pthread_setspecific || !imports->errno_location)
		return error_set(
			error, 0,
			"process %d is static, or its C library is not glibc 2.34 or later; "
			"link a static program with -lctrace",
			target->pid);
	/* The kernel would send it SIGXFSZ. */
	if (limit_of(target->task, "Max file size") < order->head.image_bytes)
		return error_set(error, 0,
				 "process %d may not write files of %" PRIu64 " bytes, not even in "
				 "memory; raise that with 'prlimit --pid %d --fsize=unlimited'",
				 target->pid, order->head.image_bytes, target->pid);
	return 0;
}

void order_share_segment(const struct target *target, int id)
{
	struct shmid_ds segment;
	int64_t users[2] = { 0 }; /* the real one and the effective one */

	if (target_status(target, "Uid:", users, 2) == 2 && users[1] &&
	    shmctl(id, IPC_STAT, &segment) == 0) {
		segment.shm_perm.uid = users[1];
		shmctl(id, IPC_SET, &segment);
	}
}

int order_create(struct target *target, const struct attach_order *common, const char *image_path,
		 struct ctrace_segment *segment, struct error *error)
{
	g_autofree struct attach_order *order = g_memdup2(common, sizeof *common);
	g_autoptr(GArray) image = lay_out_image(image_path, &order->head);

	if (!image)
		return error_set(error, 0, "%s is damaged; install ctrace again", image_path);
	describe(target, order);
	/* A process that has ended meanwhile shows no C library. */
	if (!has_runtime(target) && target_anchor(target) && check_image_fits(target, order, error))
		return -1;
	order->head.token = segment->token = (uint64_t)g_random_int() << 32 | g_random_int() | 1;
	segment->bytes = order->head.image_at + image->len;
	segment->id = shmget(IPC_PRIVATE, segment->bytes, 0600);

	char *memory = shmat((int)segment->id, NULL, 0);

	if ((intptr_t)memory == -1)
		return error_set(error, errno, "cannot get System V shared memory");
	order_share_segment(target, (int)segment->id);
	shmctl((int)segment->id, IPC_RMID, NULL);
	memcpy(memory, order, sizeof *order);
	memcpy(memory + order->head.image_at, image->data, image->len);
	return 0;
}
