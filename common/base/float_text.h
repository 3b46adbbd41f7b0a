/* The shortest decimal text that reads back as the same floating-point number. */
#ifndef CTRACE_FLOAT_TEXT_H
#define CTRACE_FLOAT_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	FLOAT_TEXT_BYTES = 64
};

/*
 * `bits` holds an IEEE number of 2, 4, 8 or 16 bytes, or the x87's 10; any other size gives false.
 * Unlike printf this ignores the locale and the rounding mode, and is safe in a signal handler.
 */
bool float_text(unsigned __int128 bits, size_t bytes, char text[FLOAT_TEXT_BYTES]);

#endif
