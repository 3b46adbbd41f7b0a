/* Builds strings inside probes, where printf may not run. Each returns where the zero byte is. */
#ifndef CTRACE_APPEND_H
#define CTRACE_APPEND_H

#include <stdint.h>
#include <string.h>

static inline char *append_text(char *to, const char *text)
{
	size_t length = strlen(text);

	return (char *)memcpy(to, text, length + 1) + length;
}

static inline char *append_number(char *to, uint32_t number)
{
	if (number >= 10)
		to = append_number(to, number / 10);
	*to++ = (char)('0' + number % 10);
	*to = 0;
	return to;
}

#endif
