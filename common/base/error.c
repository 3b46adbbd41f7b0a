#include "common/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int error_set(struct error *error, int cause, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(error->message, sizeof error->message, format, arguments);
	va_end(arguments);

	size_t length = strlen(error->message);

	if (cause)
		snprintf(error->message + length, sizeof error->message - length, ": %s",
			 strerror(cause));
	return -1;
}
