/* Gives different files different names. */
#ifndef CTRACE_FILE_NAMES_H
#define CTRACE_FILE_NAMES_H

#include <stddef.h>

struct file_name {
	const char **shown;
	const char *path; /* normalised */
};

/* Where one name stands for several paths, each becomes the shortest end that tells them apart. */
void file_names_tell_apart(struct file_name *names, size_t count);

#endif
