#include "common/format/source_path.h"

#include <stdbool.h>

void source_path_normalise(char *path)
{
	char *const root = path + (*path == '/');
	char *end = root;
	size_t removable = 0; /* folders that ".." can undo */

	for (const char *at = root; *at; at += *at == '/') {
		size_t length = strcspn(at, "/");
		bool is_parent = length == 2 && at[0] == '.' && at[1] == '.';

		if (is_parent && removable) {
			while (end > root && *--end != '/')
				continue;
			removable--;
		} else if (length > 1 || (length && *at != '.')) {
			if (end > root)
				*end++ = '/';
			end = (char *)memmove(end, at, length) + length;
			removable += !is_parent;
		}
		at += length;
	}
	*end = 0;
}
