/* The first byte is an extension's kind, and the rest are its bytes. */
#include <assert.h>
#include <string.h>

#include "common/events/events.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char text[CAPTION_TEXT_BYTES];

	if (size && extension_describe(data[0], data + 1, size - 1, text))
		assert(memchr(text, 0, sizeof text));
	return 0;
}
