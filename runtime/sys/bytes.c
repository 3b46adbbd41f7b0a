/*
 * The recorder's own copies of what the compiler expects of libc. Those in libc use vector
 * registers, which hold the program's values, and the program may have replaced them.
 */
#include <stdint.h>
#include <string.h>

#define HIDDEN(name) __asm__(".hidden " #name)

HIDDEN(memcpy);
HIDDEN(memmove);
HIDDEN(memset);
HIDDEN(strcmp);
HIDDEN(strlen);

void *memmove(void *to, const void *from, size_t bytes)
{
	char *target = to;
	const char *source = from;

	if (target < source)
		for (size_t i = 0; i < bytes; i++)
			target[i] = source[i];
	else
		while (bytes--)
			target[bytes] = source[bytes];
	return to;
}

void *memcpy(void *to, const void *from, size_t bytes)
{
	typedef uint64_t word __attribute__((aligned(1), may_alias));
	size_t words = bytes / sizeof(word);

	for (size_t i = 0; i < words; i++)
		((word *)to)[i] = ((const word *)from)[i];
	memmove((word *)to + words, (const word *)from + words, bytes % sizeof(word));
	return to;
}

void *memset(void *to, int value, size_t bytes)
{
	while (bytes--)
		((char *)to)[bytes] = (char)value;
	return to;
}

size_t strlen(const char *text)
{
	size_t length = 0;

	while (text[length])
		length++;
	return length;
}

int strcmp(const char *a, const char *b)
{
	for (; *a && *a == *b; b++)
		a++;
	return (unsigned char)*a - (unsigned char)*b;
}
