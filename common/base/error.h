/* A failure's message, for the user. */
#ifndef CTRACE_ERROR_H
#define CTRACE_ERROR_H

struct error {
	char message[1024];
};

/* Appends the text of `cause`, an errno value, unless it is 0. Returns -1. */
int error_set(struct error *error, int cause, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

#endif
