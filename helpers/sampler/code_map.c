#include "helpers/sampler/code_map.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/base/array.h"

enum segment_presence code_map_read(struct code_map *map, uint32_t tid, int segment)
{
	char path[32], *line = NULL;
	size_t room = 0;
	enum segment_presence presence = SEGMENT_UNKNOWN;

	snprintf(path, sizeof path, "/proc/%u/maps", tid);

	FILE *maps = fopen(path, "re");

	if (!maps)
		return presence;
	map->count = 0;
	while (getline(&line, &room, maps) > 0) {
		struct code_mapping mapping;
		char access[5];
		uint64_t its_inode;

		// NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers
		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %*s %*s %" SCNu64, &mapping.begin,
			   &mapping.end, access, &its_inode) != 4)
			continue;
		if (its_inode == (uint64_t)segment && strstr(line, " /SYSV"))
			presence = SEGMENT_MAPPED;
		else if (presence == SEGMENT_UNKNOWN)
			presence = SEGMENT_ABSENT;
		if (strchr(access, 'x') &&
		    array_make_room(&map->mappings, map->count, sizeof mapping))
			map->mappings[map->count++] = mapping;
	}
	free(line);
	fclose(maps);
	return presence;
}

enum segment_presence code_map_has_segment(uint32_t pid, int segment)
{
	struct code_map map = { 0 };
	enum segment_presence presence = code_map_read(&map, pid, segment);

	free(map.mappings);
	return presence;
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
