/*
 * The image is the recorder as `ctrace record -p` puts it into a process that has no runtime.
 * dlopen() could deadlock there, so a module's stub maps it, and it links itself.
 */
#include <elf.h>
#include <errno.h>
#include <pthread.h>

#include "runtime/control/attach.h"
#include "runtime/control/module_entry.h"
#include "runtime/control/setup.h"
#include "runtime/hooks/switching.h"
#include "runtime/image/imports.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/kernel.h"

enum {
	THREAD_WORDS = 3,          /* the image's thread-local variables, a word each */
	THREAD_BLOCK_BYTES = 2048, /* glibc's block for a thread is larger */
	KEYS_IN_THREAD_BLOCK = 32,
};

extern char base[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
extern const Elf64_Dyn _DYNAMIC[] __attribute__((visibility("hidden")));

/* Returns false if it meets what it cannot do. */
static bool relocate(const long thread_offsets[THREAD_WORDS])
{
	const Elf64_Rela *each = NULL;
	size_t count = 0;

	for (const Elf64_Dyn *entry = _DYNAMIC; entry->d_tag; entry++) {
		if (entry->d_tag == DT_RELA)
			each = (const Elf64_Rela *)(base + entry->d_un.d_ptr);
		if (entry->d_tag == DT_RELASZ)
			count = entry->d_un.d_val / sizeof *each;
	}
	for (; each && count--; each++) {
		long *word = (long *)(base + each->r_offset);
		size_t index = each->r_addend / sizeof *word;

		if (each->r_info == R_X86_64_RELATIVE)
			*word = (long)(base + each->r_addend);
		else if (each->r_info == R_X86_64_TPOFF64 && index < THREAD_WORDS)
			*word = thread_offsets[index];
		else if (each->r_info != R_X86_64_NONE)
			return false;
	}
	return true;
}

/*
 * Only the loader can give out thread-local storage. But the value of an early key lies at a fixed
 * distance from the thread pointer too. Returns that distance, or 0 if the key has been used
 * before, and so may have a value in some thread. Its number of uses lies before the value.
 */
static long offset_of_key(pthread_key_t key)
{
	const volatile uintptr_t *block = (const uintptr_t *)machine_thread_pointer();
	long offset = 0;

	if (key >= KEYS_IN_THREAD_BLOCK || pthread_setspecific(key, &offset))
		return 0;
	for (size_t i = 1; i < THREAD_BLOCK_BYTES / sizeof *block; i++)
		if (block[i] == (uintptr_t)&offset && block[i - 1] == 1)
			offset = (long)(i * sizeof *block);
	pthread_setspecific(key, NULL);
	return offset;
}

/* The first key is left for threads' ends: values are cleared in the order of their keys. */
static long link_image(void)
{
	struct {
		pthread_key_t key;
		long offset;
	} keys[KEYS_IN_THREAD_BLOCK];
	long offsets[THREAD_WORDS];
	int count = 0, words = 0;

	for (; words < THREAD_WORDS && count < KEYS_IN_THREAD_BLOCK &&
	       pthread_key_create(&keys[count].key, NULL) == 0;
	     count++)
		if ((keys[count].offset = count ? offset_of_key(keys[count].key) : 0))
			offsets[words++] = keys[count].offset;

	long result = words < THREAD_WORDS ? -ATTACH_NO_KEYS : relocate(offsets) ? 0 : -ENOEXEC;

	while (count--)
		if (result || !keys[count].offset)
			pthread_key_delete(keys[count].key);
	return result;
}

static void give_way(struct attach_anchor *anchor)
{
	uint64_t mask = control_begin_change();

	process_lose(LOSS_RUNTIME_LOADED);
	switching_give_way();
	control_end_change(mask);
	for (struct module_state *each = anchor->modules; each; each = each->next) {
		if (each->detach == ctrace_module_detach) {
			each->detach(&each->module);
			each->detach = NULL;
		}
	}
}

static long start(const struct attach_head *head, struct attach_anchor *anchor)
{
	static const struct attach_runtime runtime = { attach_begin_aside, control_take_module,
						       give_way };
	const struct attach_order *order = attach_order_of(head);

	if (!order)
		return -ATTACH_OTHER_VERSION;
	imports = order->imports;

	long result = link_image();

	if (result)
		return result;
	/* The kernel wipes only memory that is no file's. */
	kernel_replace(&wipe_on_fork, sizeof wipe_on_fork);
	process.is_image = true;
	process.facts = order->facts;
	clock_start(loader_true_clock());
	setup_process();
	anchor->runtime = &runtime;
	return attach_begin(head, anchor);
}

attach_entry image_entry;

/* Until it is relocated, no variable that holds an address may be read. */
long image_entry(const struct attach_head *head, struct attach_anchor *anchor)
{
	return attach_run_aside(start, head, anchor);
}
