#include "runtime/image/imports.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "runtime/control/setup.h"
#include "runtime/sys/loader.h"

#define IMPORTED(name) ((__typeof__(name) *)imports.name)

struct libc_imports imports;

int pthread_key_create(pthread_key_t *key, void (*destructor)(void *))
{
	return IMPORTED(pthread_key_create)(key, destructor);
}

int pthread_key_delete(pthread_key_t key)
{
	return IMPORTED(pthread_key_delete)(key);
}

int pthread_setspecific(pthread_key_t key, const void *value)
{
	return IMPORTED(pthread_setspecific)(key, value);
}

int *__errno_location(void)
{
	return ((int *(*)(void))imports.errno_location)();
}

/* Only LTTng's events and a compiler's hardening refer to these. */
#define NEVER_CALLED(name) __asm__(".globl " #name "; .hidden " #name "; " #name ": ud2")

NEVER_CALLED(pthread_setcanceltype);
NEVER_CALLED(pthread_setcancelstate);
NEVER_CALLED(__stack_chk_fail);

/* From glibc 2.43 these are macros too. */
#undef memchr
#undef strchr
#undef strstr

/* The C library's own are chosen by the loader, for the processor. */

void *memchr(const void *bytes, int wanted, size_t size)
{
	for (const char *at = bytes; size--; at++)
		if (*at == (char)wanted)
			return (void *)at;
	return NULL;
}

char *strchr(const char *text, int wanted)
{
	return memchr(text, wanted, strlen(text) + 1);
}

size_t strspn(const char *text, const char *allowed)
{
	size_t length = 0;

	while (text[length] && strchr(allowed, text[length]))
		length++;
	return length;
}

char *strstr(const char *text, const char *part)
{
	for (size_t same = 0; part[same];) {
		if (!text[same])
			return NULL;
		if (text[same] == part[same]) {
			same++;
		} else {
			text++;
			same = 0;
		}
	}
	return (char *)text;
}

clock_reader *loader_true_clock(void)
{
	return (clock_reader *)imports.clock_gettime;
}

bool loader_is_in_runtime(uintptr_t address)
{
	extern const char begin[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
	extern const char end[] __asm__("_DYNAMIC") __attribute__((visibility("hidden")));

	return address >= (uintptr_t)begin && address < (uintptr_t)end;
}

/* image_entry() has started it. */
void runtime_start(const struct ctrace_module *module, int argc, char **argv)
{
	(void)module, (void)argc, (void)argv;
}
