#include "helpers/observer/code_map.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/base/array.h"

static bool names_file(const char *line, const char *name)
{
	const char *last = strrchr(line, '/');

	return last && strncmp(last + 1, name, strlen(name)) == 0 && last[1 + strlen(name)] == '\n';
}

bool code_map_read(struct code_map *map, uint32_t tid, const char *name, ino_t inode)
{
	char path[32], *line = NULL;
	size_t room = 0;
	bool has_file = false;

	snprintf(path, sizeof path, "/proc/%u/maps", tid);

	FILE *maps = fopen(path, "re");

	if (!maps)
		return false;
	map->count = 0;
	while (getline(&line, &room, maps) > 0) {
		struct code_mapping mapping;
		char access[5];
		uint64_t its_inode;

		// NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers
		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %*s %*s %" SCNu64, &mapping.begin,
			   &mapping.end, access, &its_inode) != 4)
			continue;
		has_file |= its_inode == inode && names_file(line, name);
		if (strchr(access, 'x') &&
		    array_make_room(&map->mappings, map->count, sizeof mapping))
			map->mappings[map->count++] = mapping;
	}
	free(line);
	fclose(maps);
	return has_file;
}

static int compare_with_mapping(const void *key, const void *element)
{
	const struct code_mapping *mapping = element;
	uint64_t address = *(const uint64_t *)key;

	return address < mapping->begin ? -1 : address >= mapping->end;
}

bool code_map_has(const struct code_map *map, uint64_t address)
{
	return map->count && bsearch(&address, map->mappings, map->count, sizeof *map->mappings,
				     compare_with_mapping);
}
