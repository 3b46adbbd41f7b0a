/*
 * The constructor that the plugin adds to each file with probes; the linker keeps one copy in each
 * module. It must link and run anywhere, so all its references are weak. Its names end up among the
 * user's, hence their prefix.
 */
#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "common/abi/module_note.h"
#include "common/abi/probe_abi.h"
#include "common/abi/return_routine.h"
#include "common/format/trace_format.h"
#include "runtime/session/lttng_query.h"
#include "runtime/sys/kernel.h"

/* Unlike a weak declaration, this leaves the file's own references as they are. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name
#define WEAK(name, target) static __typeof__(target) name __attribute__((weakref(#target)))
/* Not in .bss, where gigabytes of the program's arrays may lie between it and the code. */
#define NEAR_DATA(name) __attribute__((section(".data.__ctrace_" #name)))
#define NOT_RECORDING "ctrace: not recording: "
#define INLINE static inline __attribute__((always_inline))

extern int *__errno_location(void);
extern __typeof__(getauxval) __getauxval;
extern __typeof__(write) __write;

WEAK(__ctrace_attach, ctrace_module_attach);
WEAK(__ctrace_detach, ctrace_module_detach);
WEAK(__ctrace_dlsym, dlsym);
WEAK(__ctrace_dlerror, dlerror);
WEAK(__ctrace_each_object, dl_iterate_phdr);
WEAK(__ctrace_getauxval, __getauxval);
WEAK(__ctrace_environ, __environ);
WEAK(__ctrace_errno, __errno_location);
WEAK(__ctrace_write, __write);

#ifdef CTRACE_PORTABLE
WEAK(__ctrace_syscall, syscall);
static long __ctrace_system_call(long number, long a, long b, long c, long d, long e, long f)
{
	long result = __ctrace_syscall ? __ctrace_syscall(number, a, b, c, d, e, f) : -ENOSYS;

	return result == -1 && __ctrace_errno ? -*__ctrace_errno() : result;
}
#define machine_system_call __ctrace_system_call
#endif

/* These come after the system calls that they use. */
#include "runtime/session/anchor_lock.h"
#include "runtime/session/error_shm.h"
#include "runtime/session/trust.h"

/* Any file of the module that counts instructions defines this. */
extern long __ctrace_counter_offset_2(void) __attribute__((weak, visibility("hidden")));

#ifndef CTRACE_PORTABLE
static void __ctrace_stub(void), __ctrace_point_stub(void);
static KEEPS_REGISTERS void __ctrace_look_for_request(void);
#endif

/* On a cache line of its own: every probe reads it, so no thread should write beside it. */
__attribute__((visibility("hidden"), aligned(64))) union {
	struct ctrace_hooks hooks;
	char lines[192];
} __ctrace_hooks __asm__(CTRACE_HOOKS_SYMBOL)
	NEAR_DATA(hooks) = { .hooks.mode = CTRACE_MODE_OFF,
#ifndef CTRACE_PORTABLE
			     .hooks.hook = { [CTRACE_HOOK_ENTER] = __ctrace_stub,
					     [CTRACE_HOOK_ENTER_POINT] = __ctrace_point_stub }
#endif
	};

/* The portable one is too large for a file. */
__attribute__((visibility("hidden"))) struct ctrace_gate __ctrace_gate __asm__(CTRACE_GATE_SYMBOL)
#ifndef CTRACE_PORTABLE
	NEAR_DATA(gate)
#endif
		;

/* What CTRACE_PAUSE() and CTRACE_RESUME() call. */
__attribute__((visibility("hidden"))) void __ctrace_set_paused_2(int is_paused)
{
	if (__ctrace_hooks.hooks.set_paused)
		__ctrace_hooks.hooks.set_paused(is_paused);
}

#ifndef CTRACE_PORTABLE
/* While threads may count calls, a function jumps here in place of its `ret`. */
__attribute__((naked, nocf_check, visibility("hidden"), aligned(64))) void
__ctrace_return(void) __asm__(CTRACE_RETURN_SYMBOL);

__attribute__((nocf_check)) void __ctrace_return(void)
{
	// clang-format off
	__asm__("	.cfi_startproc\n"
		RETURN_ROUTINE(CTRACE_HOOKS_SYMBOL, "0")
		"	.org " CTRACE_RETURN_SYMBOL " + %c[saving], 0xcc\n"
		RETURN_ROUTINE(CTRACE_HOOKS_SYMBOL, "1")
		"	.cfi_endproc\n"
		: : RETURN_ROUTINE_OPERANDS, [saving] "i"(CTRACE_SAVING_RETURN_AT));
	// clang-format on
}
#endif

/* It has no code, but shows where the module's other bodies lie. */
__attribute__((section(CTRACE_BODIES_SECTION),
	       aligned(4))) static const struct ctrace_body __ctrace_any_body = {
	.magic = CTRACE_BODY_MAGIC
};

__attribute__((visibility("hidden"))) const char *volatile const __ctrace_runtime_path __asm__(
	CTRACE_RUNTIME_PATH_SYMBOL) = "@RUNTIME_PATH@";
extern const char __ctrace_elf_header[] __asm__("__ehdr_start")
	__attribute__((weak, visibility("hidden")));

NEAR_DATA(state)
__attribute__((used)) static struct module_state __ctrace_state = {
	.module = { CTRACE_ABI_VERSION, &__ctrace_hooks.hooks, &__ctrace_gate, &__ctrace_any_body,
		    __ctrace_elf_header, __ctrace_counter_offset_2,
#ifndef CTRACE_PORTABLE
		    __ctrace_stub, __ctrace_point_stub, (void (*)(void))__ctrace_look_for_request,
		    (uintptr_t)__ctrace_return
#endif
	}
};

#ifndef CTRACE_PORTABLE
#include "runtime/module/stub.h"
#endif

/* A struct module_note. */
__asm__("\t.pushsection .note.ctrace,\"aG\",@note,__ctrace_module_2,comdat\n"
	"\t.balign 4\n"
	"\t.long 7, 4, 2\n"
	"\t.ascii \"ctrace\\0\\0\"\n"
	"\t.long __ctrace_state-.\n"
	"\t.popsection");

/* Returns what follows `prefix` in the first variable that starts with it. */
static const char *__ctrace_variable(const char *prefix)
{
	for (char **each = &__ctrace_environ ? __ctrace_environ : NULL; each && *each; each++) {
		size_t i = 0;

		while (prefix[i] && prefix[i] == (*each)[i])
			i++;
		if (!prefix[i])
			return *each + i;
	}
	return NULL;
}

/* Appends as much as fits in a path. Returns the new length. */
static size_t __ctrace_append(char *path, size_t length, const char *text)
{
	while (*text && length < PATH_MAX - 1)
		path[length++] = *text++;
	path[length] = 0;
	return length;
}

static bool __ctrace_is_asked_to_record(void)
{
	const char *output = __ctrace_variable("CTRACE_OUTPUT=");
	const char *lttng = __ctrace_variable("CTRACE_LTTNG=");

	return (output && *output) || (lttng && *lttng && (lttng[0] != '0' || lttng[1]));
}

/* Whoever asked for a trace must learn that this process is missing from it. */
static void __ctrace_complain(const char *prefix, const char *cause)
{
	char line[PATH_MAX];

	if (!__ctrace_is_asked_to_record())
		return;

	size_t length = __ctrace_append(line, __ctrace_append(line, 0, prefix), cause);

	line[length++] = '\n';
	/* A static program may lack syscall(). */
	if (kernel_call(SYS_write, STDERR_FILENO, line, length) < 0 && !PROBE_IS_X86_64 &&
	    __ctrace_write)
		__ctrace_write(STDERR_FILENO, line, length);
}

INLINE bool is_static(void)
{
	const Elf64_Phdr *headers =
		__ctrace_getauxval ? (const Elf64_Phdr *)__ctrace_getauxval(AT_PHDR) : NULL;

	for (size_t i = 0; headers && i < __ctrace_getauxval(AT_PHNUM); i++)
		if (headers[i].p_type == PT_INTERP)
			return false;
	return true;
}

/* In a static program, dlopen() would bring in a second C library. */
INLINE bool can_load(void)
{
	return !is_static() && __ctrace_dlsym && __ctrace_dlerror && !__ctrace_getauxval(AT_SECURE);
}

/* Naming dlopen() would make the linker warn about every static program. */
#define LOADER_CALL(name, ...)                                                                     \
	((__typeof__(name) *)__ctrace_dlsym(RTLD_DEFAULT, #name))(__VA_ARGS__)

/* The search for a library. It ends at the first one that loads. */
struct search {
	const char *file; /* in place of the runtime's name, or NULL */
	void *library;
	char refusal[PATH_MAX]; /* the first, or empty */
};

static void __ctrace_try(struct search *search, const char *folder, const char *runtime)
{
	struct trust_check check;
	char path[PATH_MAX];

	if (search->library || !runtime || !*runtime)
		return;

	size_t length = __ctrace_append(path, __ctrace_append(path, 0, folder), runtime);

	while (search->file && length && path[length - 1] != '/')
		length--;
	if (search->file)
		__ctrace_append(path, length, search->file);

	const char *fault = __ctrace_trust_fault(&check, path, __ctrace_variable("SUDO_UID="));

	if (!fault && !(search->library = LOADER_CALL(dlopen, check.path, RTLD_NOW)) &&
	    !*search->refusal)
		__ctrace_append(search->refusal, 0, __ctrace_dlerror());
	if (!fault || !*fault || *search->refusal)
		return;
	length = __ctrace_append(search->refusal, 0, path);
	length = __ctrace_append(search->refusal, length, TRUST_REFUSAL);
	length = __ctrace_append(search->refusal, length, check.path);
	length = __ctrace_append(search->refusal, length, fault);
	__ctrace_append(search->refusal, length, TRUST_ADVICE);
}

/* Searches by hand, since the loader would run a file before its owner was checked. */
INLINE void try_loader_path(struct search *search)
{
	void *program = LOADER_CALL(dlopen, NULL, RTLD_NOW);
	Dl_serinfo size;

	if (!program || LOADER_CALL(dlinfo, program, RTLD_DI_SERINFOSIZE, &size))
		return;

	Dl_serinfo *folders = __builtin_alloca(size.dls_size);

	folders->dls_size = size.dls_size;
	folders->dls_cnt = size.dls_cnt;
	if (LOADER_CALL(dlinfo, program, RTLD_DI_SERINFO, folders) == 0)
		for (unsigned i = 0; i < size.dls_cnt; i++)
			__ctrace_try(search, folders->dls_serpath[i].dls_name,
				     "/" CTRACE_RUNTIME_FILE);
}

/* Loads the runtime, or the `file` beside it. */
static void *__ctrace_load(const char *file)
{
	struct search search;

	search.file = file;
	search.library = NULL;
	search.refusal[0] = 0;
	__ctrace_try(&search, "", __ctrace_variable(CTRACE_RUNTIME_VARIABLE "="));
	__ctrace_try(&search, "", __ctrace_runtime_path);
	if (!search.library)
		try_loader_path(&search);
	if (search.library && *search.refusal)
		__ctrace_complain("ctrace: using another runtime: ", search.refusal);
	if (!search.library)
		__ctrace_complain(NOT_RECORDING,
				  *search.refusal ? search.refusal
						  : CTRACE_RUNTIME_FILE
					  " was not found; set " CTRACE_RUNTIME_VARIABLE
					  " to its path");
	return search.library;
}

/* Most daemons have never had a session, which this finds out with one system call. */
static bool __ctrace_may_have_session(const char *home, const char *folder)
{
	char path[PATH_MAX];

	if (!home)
		return false;
	__ctrace_append(path, __ctrace_append(path, __ctrace_append(path, 0, home), folder),
			LTTNG_CONSUMER_SOCKET);

	long result = kernel_call(SYS_faccessat, AT_FDCWD, path, F_OK);

	if (result != -EACCES)
		return result == 0;
	/* The system's daemon hides that socket from most users, but not its own folder. */
	__ctrace_append(path, __ctrace_append(path, 0, home), folder);
	return kernel_call(SYS_faccessat, AT_FDCWD, path, X_OK) == 0;
}

INLINE bool has_lttng_session(void)
{
	const char *home = __ctrace_variable("LTTNG_HOME=");
	const char *choice = __ctrace_variable("CTRACE_LTTNG=");

	if ((choice && *choice) ||
	    !(__ctrace_variable(LTTNG_FOLDER_VARIABLE "=") ||
	      __ctrace_may_have_session("", LTTNG_SYSTEM_FOLDER) ||
	      __ctrace_may_have_session(home ? home : __ctrace_variable("HOME="),
					LTTNG_USER_FOLDER)))
		return false;

	void *query = __ctrace_load(QUERY_FILE);
	__typeof__(ctrace_lttng_has_session) *ask =
		query ? __ctrace_dlsym(query, QUERY_SYMBOL) : NULL;
	bool has_session = ask && ask();

	if (query)
		LOADER_CALL(dlclose, query);
	__ctrace_dlerror();
	return has_session;
}

static int __ctrace_find_anchor(struct dl_phdr_info *object, size_t size, void *found)
{
	const struct module_state *state = module_state_of(object);

	(void)size;
	return state && (*(struct attach_anchor **)found = state->anchor);
}

/* Returns whether it is the first module. An attached runtime records it from here on. */
INLINE bool join_list(void)
{
	struct attach_anchor *anchor = NULL;

	if (!__ctrace_each_object || !__ctrace_each_object(__ctrace_find_anchor, &anchor))
		anchor = &__ctrace_state.own_anchor;
	__ctrace_lock_anchor(anchor);
	__ctrace_state.next = anchor->modules;
	anchor->modules = &__ctrace_state;
	__atomic_store_n(&__ctrace_state.anchor, anchor, __ATOMIC_RELEASE);
	if (anchor->runtime && anchor->runtime->add_module)
		anchor->runtime->add_module(&__ctrace_state);
	anchor_unlock(anchor);
	return anchor == &__ctrace_state.own_anchor;
}

/* If it holds the anchor, another module takes that over. */
INLINE void leave_list(void)
{
	struct attach_anchor *anchor = __ctrace_state.anchor;

	if (!anchor)
		return;
	__ctrace_lock_anchor(anchor);
	for (struct module_state **link = &anchor->modules; *link; link = &(*link)->next) {
		if (*link == &__ctrace_state) {
			*link = __ctrace_state.next;
			break;
		}
	}
	__ctrace_state.anchor = NULL;
	if (anchor == &__ctrace_state.own_anchor && anchor->modules) {
		struct attach_anchor *heir = &anchor->modules->own_anchor;

		heir->modules = anchor->modules;
		heir->runtime = anchor->runtime;
		heir->answered_token = anchor->answered_token;
		heir->answer = anchor->answer;
		for (struct module_state *each = anchor->modules; each; each = each->next)
			__atomic_store_n(&each->anchor, heir, __ATOMIC_RELEASE);
		anchor->request.phase = ATTACH_NONE;
	}
	anchor_unlock(anchor);
}

INLINE void *load_runtime(void)
{
	/* A process has one runtime, whichever installation its modules were built with. */
	void *runtime = LOADER_CALL(dlopen, CTRACE_RUNTIME_FILE, RTLD_NOW | RTLD_NOLOAD);

	if (!runtime) {
		runtime = __ctrace_load(NULL);
		__ctrace_dlerror();
	}
	return runtime;
}

/* Returns NULL if the process is not to be recorded. */
INLINE void *find_runtime(bool is_first)
{
	bool is_asked = __ctrace_is_asked_to_record();

	/* Without a variable, the first module decides for all. */
	if (!is_asked && !is_first)
		return NULL;
	if (!is_asked && !__ctrace_variable("CTRACE_OUTPUT=") &&
	    !__ctrace_variable("CTRACE_LTTNG="))
		error_shm_report(LOSS_NO_VARIABLES);
	if (!is_asked && !(can_load() && has_lttng_session()))
		return NULL;

	void *runtime = can_load() ? load_runtime() : NULL;

	if (!runtime && is_static())
		__ctrace_complain(NOT_RECORDING, "a static program must be linked with -lctrace");
	if (!runtime)
		error_shm_report(LOSS_NO_RUNTIME);
	return runtime;
}

static void __ctrace_start(int argc, char **argv)
{
	__typeof__(ctrace_module_attach) *attach = __ctrace_attach;
	int saved_errno = __ctrace_errno ? *__ctrace_errno() : 0;
	bool is_first = join_list();
	void *runtime = attach ? NULL : find_runtime(is_first);

	if (attach)
		__ctrace_state.detach = __ctrace_detach;
	if (runtime) {
		attach = __ctrace_dlsym(runtime, "ctrace_module_attach");
		__ctrace_state.detach = __ctrace_dlsym(runtime, "ctrace_module_detach");
	}
	__ctrace_state.has_begun = true;
	if (attach)
		attach(&__ctrace_state.module, argc, argv);
	if (__ctrace_errno)
		*__ctrace_errno() = saved_errno;
}

static void __ctrace_stop(void)
{
	leave_list();
	if (__ctrace_state.detach)
		__ctrace_state.detach(&__ctrace_state.module);
}

/* Priority 1: before every constructor of the program's, and after every destructor. */
#define RUN_FROM(array) __attribute__((section(array ".00001"), used))

RUN_FROM(".init_array") static void (*__ctrace_init)(int, char **) = __ctrace_start;
RUN_FROM(".fini_array") static void (*__ctrace_fini)(void) = __ctrace_stop;
