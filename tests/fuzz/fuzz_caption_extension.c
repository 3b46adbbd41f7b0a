/* The input is the bytes of a whole caption, and then of a result for it. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "common/events/events.h"
#include "converters/model/call.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct function function = { .caption_template = "" };
	struct call call = { .function = &function, .flags = CALL_CAPTIONED };
	char text[CAPTION_TEXT_BYTES];

	for (int kind = EXTENSION_CAPTION; kind <= EXTENSION_RESULT && size <= UINT16_MAX; kind++) {
		struct call_caption *next = call_caption_after(
			call.caption, &function, &(struct extension){ kind, size, .bytes = data });

		assert(extension_describe(kind, data, size, text) == !!next);
		free(call.caption);
		call.caption = next;
		assert(!next || strlen(call_caption(&call, text)) < sizeof text);
	}
	free(call.caption);
	return 0;
}
