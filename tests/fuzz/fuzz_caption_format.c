/* The input is a buffer's size, a template, a zero byte and the values. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "common/format/caption.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *zero = size ? memchr(data + 1, 0, size - 1) : NULL;

	if (!zero)
		return 0;

	size_t room = data[0] + 1;
	char *pattern = strdup((const char *)data + 1);
	char *text = malloc(room);
	size_t length = caption_format(pattern, zero + 1, data + size - zero - 1, text, room);

	assert(length < room && length == strlen(text));
	free(text);
	free(pattern);
	return 0;
}
