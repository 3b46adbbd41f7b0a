#include "converters/core/call.h"

#include <stdio.h>

#include "converters/core/caption.h"

const char *call_caption(const struct call *call, char buffer[CALL_CAPTION_BYTES])
{
	if (!(call->flags & CALL_CAPTIONED))
		return NULL;

	const struct call_caption *caption = call->caption;

	if (caption->is_text)
		snprintf(buffer, CALL_CAPTION_BYTES, "%s", (const char *)caption->bytes);
	else
		caption_format(call->function->caption_template, caption->bytes, caption->size,
			       buffer, CALL_CAPTION_BYTES);
	return buffer;
}
