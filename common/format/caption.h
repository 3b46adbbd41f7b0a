/*
 * Makes a caption's text from its template and the raw values of one call.
 *
 * A template is literal text in which `##` is `#`, and `#{TYPE}` stands for the next value. A TYPE
 * is a letter and the payload's size in bytes, which is 8 if left out:
 *
 *	#{i4} #{u4}		signed and unsigned integers of 1 to 16 bytes
 *	#{e4:0=RED,-1=NONE}	a signed enumeration; `E` is an unsigned one
 *	#{x4}			an integer in hexadecimal
 *	#{i8 ms}		a number, and the unit that follows it
 *	#{b1}			true or false
 *	#{p}			an address
 *	#{f8}			IEEE floating point of 2, 4, 8 or 16 bytes, or the x87's 10
 *	#{s}			text: the payload is a u16 length and that many bytes
 *	#{q}			the same, in quotes
 *	#{>i4}			any of these with `>` is the next of the result's values, which lie
 *apart
 *
 * A value is a status byte, then a little-endian payload if the status has one. So
 * "row #{i4} in #{s}" with the bytes 0, 42,0,0,0, 0, 2,0, 'd','b' is "row 42 in db".
 */
#ifndef CTRACE_CAPTION_H
#define CTRACE_CAPTION_H

#include <stddef.h>
#include <stdint.h>

#define CAPTION_NO_RESULT "(no result)"

enum caption_status {
	CAPTION_VALUE,
	CAPTION_CUT,        /* the start of a longer text */
	CAPTION_NULL,       /* no payload */
	CAPTION_UNREADABLE, /* no payload */
	CAPTION_ABSENT,     /* no payload: an empty optional, or an index out of range */
	/* Plus N, from 1 to 8: the payload is a scalar's lowest N bytes, to be sign-extended. */
	CAPTION_NARROW = 0x10,
};

enum {
	CAPTION_MAX_STRING_BYTES = 256, /* in one value */
	/* A status, a length, the text, and one extra byte that shows whether the text goes on. */
	CAPTION_MAX_VALUE_BYTES = 3 + CAPTION_MAX_STRING_BYTES + 1,
	CAPTION_TEXT_BYTES = 8192, /* a good size for caption_format()'s buffer */
};

/*
 * Writes a zero-terminated text of less than `room` bytes, ending in "…" if it was cut, and returns
 * its length. The text is the user's: it may hold control characters and invalid UTF-8.
 *
 * Any template and any bytes are safe; a value that is absent or malformed reads "(missing)".
 * Allocates nothing, and touches no locale, errno or floating-point state.
 */
size_t caption_format(const char *pattern, const void *values, size_t size, char *text,
		      size_t room);

struct caption_values {
	const uint8_t *at;
	size_t left;
};

/* The same for a call that may have returned. With no bytes, a result reads "(no result)". */
size_t caption_format_call(const char *pattern, struct caption_values entry,
			   struct caption_values result, const char *no_result, char *text,
			   size_t room);

#endif
