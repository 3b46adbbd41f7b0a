/*
 * The constructor that the plugin adds to each file with probes; the linker keeps one to a module.
 * It must link and run anywhere, so it refers to nothing but weakly. Its names end up among the
 * user's, hence their prefix.
 */
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <sys/auxv.h>
#include <sys/uio.h>
#include <unistd.h>

#include "runtime/kernel.h"
#include "runtime/probe_abi.h"

/* Unlike a weak declaration, this leaves the file's own references as they are. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name
#define WEAK(name, target) static __typeof__(target) name __attribute__((weakref(#target)))
/* Not in .bss, where gigabytes of the program's arrays may lie between it and the code. */
#define NEAR_DATA(name) __attribute__((section(".data.__ctrace_" #name)))
#define INLINE static inline __attribute__((always_inline))

extern int *__errno_location(void);
extern __typeof__(getauxval) __getauxval;
extern __typeof__(write) __write;

WEAK(__ctrace_attach, ctrace_module_attach);
WEAK(__ctrace_detach, ctrace_module_detach);
WEAK(__ctrace_dlsym, dlsym);
WEAK(__ctrace_dlerror, dlerror);
WEAK(__ctrace_getauxval, __getauxval);
WEAK(__ctrace_environ, __environ);
WEAK(__ctrace_errno, __errno_location);
WEAK(__ctrace_write, __write);

#ifdef CTRACE_PORTABLE
WEAK(__ctrace_syscall, syscall);
#define machine_system_call(...) (__ctrace_syscall ? __ctrace_syscall(__VA_ARGS__) : -1)
#endif

/* Any file of the module that counts instructions defines this. */
extern long __ctrace_counter_offset_1(void) __attribute__((weak, visibility("hidden")));

/* A line of its own: every probe reads it, and no thread should write beside it. */
__attribute__((visibility("hidden"), aligned(64))) union {
	struct ctrace_hooks hooks;
	char lines[128];
} __ctrace_hooks __asm__(CTRACE_HOOKS_SYMBOL) NEAR_DATA(hooks);

/* It has no code, but shows where the module's other bodies lie. */
__attribute__((section(CTRACE_BODIES_SECTION),
	       aligned(4))) static const struct ctrace_body __ctrace_any_body = {
	.magic = CTRACE_BODY_MAGIC
};

__attribute__((visibility("hidden"))) const char *volatile const __ctrace_runtime_path __asm__(
	CTRACE_RUNTIME_PATH_SYMBOL) = "@RUNTIME_PATH@";
static struct ctrace_module __ctrace_module = { CTRACE_ABI_VERSION, &__ctrace_hooks.hooks,
						&__ctrace_any_body, __ctrace_counter_offset_1 };
static __typeof__(ctrace_module_detach) *__ctrace_detach_later NEAR_DATA(detach_later);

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

INLINE bool exists(const char *path)
{
	return kernel_call(SYS_faccessat, AT_FDCWD, path, F_OK) == 0;
}

INLINE bool home_has_lttng(void)
{
	const char *parts[] = { __ctrace_variable("HOME="), "/.lttng" };
	char path[256];
	size_t length = 0;

	if (!parts[0])
		return false;
	for (int i = 0; i < 2; i++)
		for (const char *at = parts[i]; *at && length < sizeof path - 1; at++)
			path[length++] = *at;
	path[length] = 0;
	return exists(path);
}

/* Most runs record nothing, and should not pay for loading the runtime to learn that. */
INLINE bool may_record(void)
{
	return __ctrace_variable("CTRACE_") || __ctrace_variable("LTTNG_") ||
	       exists("/var/run/lttng") || home_has_lttng();
}

/* Whoever asked for a trace must not take one that lacks this process for whole. */
INLINE void complain(const char *cause)
{
	const char *output = __ctrace_variable("CTRACE_OUTPUT=");
	const char *parts[] = { "ctrace: not recording: ", cause, "\n" };
	struct iovec line[3];

	if (!output || !*output || !cause)
		return;
	for (int i = 0; i < 3; i++)
		for (line[i] = (struct iovec){ (void *)parts[i], 0 }; parts[i][line[i].iov_len];)
			line[i].iov_len++;
	/* A static program may lack syscall(). */
	if (kernel_call(SYS_writev, STDERR_FILENO, line, 3) < 0 && !MACHINE_IS_TUNED)
		for (int i = 0; i < 3 && __ctrace_write; i++)
			__ctrace_write(STDERR_FILENO, line[i].iov_base, line[i].iov_len);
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

INLINE bool can_load(void)
{
	/* There dlopen() would bring in a second C library. */
	if (is_static()) {
		complain("a static program must be linked with -lctrace");
		return false;
	}
	return __ctrace_dlsym && __ctrace_dlerror && !__ctrace_getauxval(AT_SECURE);
}

INLINE void *load_runtime(void)
{
	const char *paths[] = { __ctrace_variable(CTRACE_RUNTIME_VARIABLE "="),
				__ctrace_runtime_path, CTRACE_RUNTIME_FILE };
	/* Naming it would make the linker warn about every static program. */
	__typeof__(dlopen) *load = __ctrace_dlsym(RTLD_DEFAULT, "dlopen");
	/* A process has one runtime, whichever installation its modules were built with. */
	void *runtime = load ? load(CTRACE_RUNTIME_FILE, RTLD_NOW | RTLD_NOLOAD) : NULL;

	for (int i = 0; i < 3 && load && !runtime; i++)
		if (paths[i] && *paths[i])
			runtime = load(paths[i], RTLD_NOW);

	const char *cause = __ctrace_dlerror();

	if (!runtime)
		complain(cause);
	return runtime;
}

static void __ctrace_start(int argc, char **argv)
{
	__typeof__(ctrace_module_attach) *attach = __ctrace_attach;
	int saved_errno = __ctrace_errno ? *__ctrace_errno() : 0;
	void *runtime = !attach && may_record() && can_load() ? load_runtime() : NULL;

	__ctrace_detach_later = __ctrace_detach;
	if (runtime) {
		attach = __ctrace_dlsym(runtime, "ctrace_module_attach");
		__ctrace_detach_later = __ctrace_dlsym(runtime, "ctrace_module_detach");
	}
	if (attach)
		attach(&__ctrace_module, argc, argv);
	if (__ctrace_errno)
		*__ctrace_errno() = saved_errno;
}

static void __ctrace_stop(void)
{
	if (__ctrace_detach_later)
		__ctrace_detach_later(&__ctrace_module);
}

/* Priority 1: before every constructor of the program's, and after every destructor. */
#define RUN_FROM(array) __attribute__((section(array ".00001"), used))

RUN_FROM(".init_array") static void (*__ctrace_init)(int, char **) = __ctrace_start;
RUN_FROM(".fini_array") static void (*__ctrace_fini)(void) = __ctrace_stop;
