#include "cli/attach/target.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/abi/module_note.h"
#include "runtime/sys/kernel.h"
#include "runtime/sys/proc.h"

enum {
	MAX_HEADERS = 64,
	MAX_TABLE_BYTES = 4 << 20,
};

struct loaded_object {
	char name[64]; /* without its folder */
	uintptr_t bias;
	uint32_t header_count;
	Elf64_Phdr headers[MAX_HEADERS];
};

bool target_read(const struct target *target, uintptr_t address, void *to, size_t bytes)
{
	return pread(target->memory, to, bytes, (off_t)address) == (ssize_t)bytes;
}

bool target_write(const struct target *target, uintptr_t address, const void *from, size_t bytes)
{
	return pwrite(target->memory, from, bytes, (off_t)address) == (ssize_t)bytes;
}

/* Returns a copy that ends with a zero byte, or NULL. */
static void *read_table(const struct target *target, uintptr_t address, size_t bytes)
{
	g_autofree char *copy = bytes <= MAX_TABLE_BYTES ? g_malloc0(bytes + 1) : NULL;

	return copy && target_read(target, address, copy, bytes) ? g_steal_pointer(&copy) : NULL;
}

static void add_object(struct target *target, uintptr_t address, const char *path)
{
	struct loaded_object object = { 0 };
	Elf64_Ehdr file;

	if (!target_read(target, address, &file, sizeof file) ||
	    memcmp(file.e_ident, ELFMAG, SELFMAG) != 0 || file.e_ident[EI_CLASS] != ELFCLASS64 ||
	    file.e_phnum > MAX_HEADERS ||
	    !target_read(target, address + file.e_phoff, object.headers,
			 file.e_phnum * sizeof *object.headers))
		return;
	g_strlcpy(object.name, basename(path), sizeof object.name);
	object.header_count = file.e_phnum;
	for (uint32_t i = file.e_phnum; i--;)
		if (object.headers[i].p_type == PT_LOAD)
			object.bias =
				address - (object.headers[i].p_vaddr - object.headers[i].p_offset);
	g_array_append_val(target->objects, object);
}

/* Shared mappings are left alone, since reading a device's may have effects. */
static void list_objects(struct target *target)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/maps", target->task);
	g_autofree char *text = NULL;

	g_array_set_size(target->objects, 0);
	g_file_get_contents(path, &text, NULL, NULL);
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		uint64_t address, offset;
		char access[5];
		int name_at = 0;

		// NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers
		if (sscanf(line, "%" SCNx64 "-%*x %4s %" SCNx64 " %*s %*s %n", &address, access,
			   &offset, &name_at) == 3 &&
		    name_at && !offset && access[0] == 'r' && access[3] == 'p' &&
		    (line[name_at] == '/' || strcmp(line + name_at, "[vdso]") == 0))
			add_object(target, address, line + name_at);
	}
}

/* Returns the address of its struct module_state, or 0. */
static uintptr_t module_of(const struct target *target, const struct loaded_object *object)
{
	for (uint32_t i = 0; i < object->header_count; i++) {
		Elf64_Phdr header = object->headers[i];
		uintptr_t address = object->bias + header.p_vaddr;
		g_autofree char *notes = header.p_type == PT_NOTE
						 ? read_table(target, address, header.p_memsz)
						 : NULL;
		const struct dl_phdr_info copy = { (uintptr_t)notes - header.p_vaddr,
						   .dlpi_phdr = &header, .dlpi_phnum = 1 };
		uintptr_t state = notes ? (uintptr_t)module_state_of(&copy) : 0;

		if (state)
			return state - (uintptr_t)notes + address;
	}
	return 0;
}

/* Returns 0 unless that is a module of this ABI, between its constructor and its destructor. */
static uintptr_t anchor_of(const struct target *target, uintptr_t module)
{
	struct module_state state;

	return module && target_read(target, module, &state, sizeof state) &&
			       state.module.abi_version == CTRACE_ABI_VERSION
		       ? (uintptr_t)state.anchor
		       : 0;
}

/* Returns whether there is any module, even one that cannot be used. */
static bool find_module(struct target *target)
{
	bool has_any = false;

	list_objects(target);
	target->module = 0;
	for (guint i = 0; i < target->objects->len && !target->module; i++) {
		uintptr_t module =
			module_of(target, &g_array_index(target->objects, struct loaded_object, i));

		has_any |= module != 0;
		target->module = anchor_of(target, module) ? module : 0;
	}
	return has_any;
}

uintptr_t target_anchor(struct target *target)
{
	if (!anchor_of(target, target->module))
		find_module(target);
	return anchor_of(target, target->module);
}

static int explain_refusal(int pid, int cause, struct error *error)
{
	char scope[8];

	if (cause != EACCES && cause != EPERM)
		return error_set(error, cause, "cannot open the memory of process %d", pid);
	if (kernel_read_text("/proc/sys/kernel/yama/ptrace_scope", scope, sizeof scope) > 0 &&
	    *scope != '0')
		return error_set(error, 0,
				 "you may not debug process %d, since kernel.yama.ptrace_scope is "
				 "%c; use sudo, or start it under 'ctrace record --paused'",
				 pid, *scope);
	return error_set(error, 0,
			 "you may not debug process %d: it is another user's, or has changed its "
			 "privileges; use sudo, with CAP_SYS_PTRACE in a container",
			 pid);
}

/* The first thread may have ended, and then shows no memory. */
static int living_task(int pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
	g_autoptr(GDir) tasks = g_dir_open(path, 0, NULL);

	for (const char *name; tasks && (name = g_dir_read_name(tasks));) {
		int task = (int)strtol(name, NULL, 10);

		if (proc_stat_of(task).state != 'Z')
			return task;
	}
	return pid;
}

int target_refuse_as_busy(const struct target *target, struct error *error)
{
	return error_set(
		error, 0,
		"process %d is already being recorded; end that recording, or copy it with "
		"'ctrace snapshot'",
		target->pid);
}

int target_open(struct target *target, int pid, struct error *error)
{
	int task = living_task(pid);
	g_autofree char *folder = g_strdup_printf("/proc/%d", pid);
	g_autofree char *path = g_strdup_printf("/proc/%d/mem", task);
	struct proc_stat stat = proc_stat_of(pid);
	int64_t leader = pid;

	*target = (struct target){ pid,
				   task,
				   stat.start_time,
				   open(folder, O_RDONLY | O_CLOEXEC),
				   -1,
				   .objects = g_array_new(false, false,
							  sizeof(struct loaded_object)) };
	if (proc_has_ended(&stat))
		return error_set(error, 0, "there is no process %d", pid);
	if (target_status(target, "Tgid:", &leader, 1) && leader != pid)
		return error_set(error, 0, "%d is a thread; attach to its process, %" PRId64, pid,
				 leader);
	if ((target->memory = open(path, O_RDWR | O_CLOEXEC)) < 0)
		return explain_refusal(pid, errno, error);
	if (flock(target->folder, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return target_refuse_as_busy(target, error);
	if (!find_module(target) && target->objects->len)
		return error_set(error, 0,
				 "process %d has no probes of this ctrace; compile it with 'gcc "
				 "$(ctrace flags)', and start it again",
				 pid);
	if (!target->module)
		return error_set(
			error, 0,
			"process %d is starting or ending, or has probes of another ctrace; "
			"try again, or rebuild it",
			pid);
	return 0;
}

void target_close(struct target *target)
{
	if (target->memory >= 0)
		close(target->memory);
	if (target->folder >= 0)
		close(target->folder);
	g_array_unref(target->objects);
}

bool target_has_ended(const struct target *target)
{
	struct proc_stat stat = proc_stat_of(target->pid);

	return proc_has_ended(&stat) || stat.start_time != target->start_time;
}

/* The old memory reads as an empty file after an exit too, but then the process has no other. */
bool target_has_executed(const struct target *target)
{
	int64_t size;

	return pread(target->memory, &(char){ 0 }, 1, (off_t)target->module) == 0 &&
	       target_status(target, "VmSize:", &size, 1) == 1 && !target_has_ended(target);
}

/* The loader makes these addresses absolute, but not in the vDSO. */
static uintptr_t dynamic_value(const struct loaded_object *object, const Elf64_Dyn *entries,
			       size_t count, int64_t tag)
{
	for (size_t i = 0; i < count; i++) {
		uintptr_t value = entries[i].d_un.d_val;

		if (entries[i].d_tag == tag)
			return tag != DT_STRSZ && value < object->bias ? value + object->bias
								       : value;
	}
	return 0;
}

/* It reads memory, since an upgrade may have replaced the file. The names follow the symbols. */
static uintptr_t symbol_in(const struct target *target, const struct loaded_object *object,
			   const Elf64_Phdr *dynamic, const char *name)
{
	g_autofree Elf64_Dyn *entries =
		read_table(target, object->bias + dynamic->p_vaddr, dynamic->p_memsz);
	size_t count = entries ? dynamic->p_memsz / sizeof *entries : 0;
	uintptr_t symbols_at = dynamic_value(object, entries, count, DT_SYMTAB);
	uintptr_t names_at = dynamic_value(object, entries, count, DT_STRTAB);
	size_t name_bytes = dynamic_value(object, entries, count, DT_STRSZ);
	g_autofree Elf64_Sym *symbols = read_table(target, symbols_at, names_at - symbols_at);
	g_autofree char *names = read_table(target, names_at, name_bytes);

	for (size_t i = 0; symbols && names && i < (names_at - symbols_at) / sizeof *symbols; i++)
		if (symbols[i].st_shndx != SHN_UNDEF && symbols[i].st_name < name_bytes &&
		    strcmp(names + symbols[i].st_name, name) == 0)
			return object->bias + symbols[i].st_value;
	return 0;
}

static uintptr_t symbol_of(const struct target *target, const struct loaded_object *object,
			   const char *name)
{
	for (uint32_t at = 0; at < object->header_count; at++)
		if (object->headers[at].p_type == PT_DYNAMIC)
			return symbol_in(target, object, &object->headers[at], name);
	return 0;
}

/* dlmopen() loads further copies of the C library, and may unload them again. */
static bool is_in_first_namespace(const struct target *target, const struct loaded_object *object)
{
	struct r_debug loader = { 0 };

	for (guint i = 0; i < target->objects->len; i++) {
		const struct loaded_object *each =
			&g_array_index(target->objects, struct loaded_object, i);

		if (g_str_has_prefix(each->name, LOADER))
			target_read(target, symbol_of(target, each, "_r_debug"), &loader,
				    sizeof loader);
	}

	struct link_map entry = { .l_next = loader.r_map };

	for (guint left = target->objects->len;
	     left && target_read(target, (uintptr_t)entry.l_next, &entry, sizeof entry); left--)
		if (entry.l_addr == object->bias)
			return true;
	return false;
}

uintptr_t target_symbol(const struct target *target, const char *prefix, const char *name)
{
	for (guint i = 0; i < target->objects->len; i++) {
		const struct loaded_object *object =
			&g_array_index(target->objects, struct loaded_object, i);

		if (g_str_has_prefix(object->name, prefix) &&
		    (strcmp(prefix, LIBC) != 0 || is_in_first_namespace(target, object)))
			return symbol_of(target, object, name);
	}
	return 0;
}

int target_status(const struct target *target, const char *label, int64_t *numbers, int room)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/status", target->task);

	return proc_numbers_of(path, label, numbers, room);
}

uint32_t namespace_of(int pid, const char *kind)
{
	g_autofree char *path = pid ? g_strdup_printf("/proc/%d/ns/%s", pid, kind)
				    : g_strdup_printf("/proc/self/ns/%s", kind);
	struct stat facts;

	return stat(path, &facts) == 0 ? facts.st_ino : 0;
}
