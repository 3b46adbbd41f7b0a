#include "converters/io/dir_tree.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	OPEN_FOLDERS = 16
};

static uint64_t bytes_found;

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *place)
{
	(void)facts, (void)type;
	if (place->level)
		remove(path);
	return 0;
}

static int reclaim_entry(const char *path, const struct stat *facts, int type, struct FTW *place)
{
	(void)!lchown(path, geteuid(), getegid());
	if (place->level && type != FTW_SL)
		fchmodat(AT_FDCWD, path, facts->st_mode & S_IRWXU, AT_SYMLINK_NOFOLLOW);
	return 0;
}

static int measure_entry(const char *path, const struct stat *facts, int type, struct FTW *place)
{
	(void)path, (void)place;
	if (type == FTW_F)
		bytes_found += facts->st_size;
	return 0;
}

void dir_tree_empty(const char *path)
{
	nftw(path, remove_entry, OPEN_FOLDERS, FTW_PHYS | FTW_DEPTH | FTW_MOUNT);
}

void dir_tree_remove(const char *path)
{
	dir_tree_empty(path);
	remove(path);
}

void dir_tree_reclaim(const char *path)
{
	nftw(path, reclaim_entry, OPEN_FOLDERS, FTW_PHYS);
}

uint64_t dir_tree_bytes(const char *path)
{
	bytes_found = 0;
	nftw(path, measure_entry, OPEN_FOLDERS, FTW_PHYS);
	return bytes_found;
}
