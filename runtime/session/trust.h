/*
 * Decides whether a file may be loaded or run: no other ordinary user may own it, or be able to
 * replace it. The module constructor includes this, so it makes system calls only and its names
 * have that file's prefix.
 */
#ifndef CTRACE_TRUST_H
#define CTRACE_TRUST_H

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "runtime/sys/kernel.h"

/* A refusal reads: FILE, TRUST_REFUSAL, the path at fault, the fault, TRUST_ADVICE. */
#define TRUST_REFUSAL " cannot be trusted: "
#define TRUST_ADVICE "; install ctrace where only you or root can write"

enum {
	TRUST_MAX_LINKS = 8
};

struct trust_check {
	char path[PATH_MAX]; /* resolved so far; after a refusal, the file or folder at fault */
	size_t length;
	struct stat root; /* in a user namespace, root's files have another owner than 0 */
	uid_t user;
	uid_t sudo_user;
	gid_t group;
	bool is_closed; /* other users cannot enter some folder above */
};

/* With umask 002 a user's files are writable by a group that has no other member. */
static inline __attribute__((always_inline)) bool trust_group(const struct trust_check *check,
							      const struct stat *file)
{
	bool is_private =
		file->st_gid == file->st_uid || (file->st_gid == check->group && check->is_closed);

	/* With an access list, the group's bits stand for everyone on that list. */
	return is_private && kernel_call(SYS_getxattr, check->path, "system.posix_acl_access") <= 0;
}

static inline __attribute__((always_inline)) const char *trust_judge(struct trust_check *check,
								     const struct stat *file)
{
	uid_t owner = file->st_uid;
	/* In a sticky folder, only the owner of an entry can replace it. */
	bool mode_matters =
		!S_ISLNK(file->st_mode) && !(S_ISDIR(file->st_mode) && file->st_mode & S_ISVTX);

	if (owner && owner != check->root.st_uid && owner != check->user &&
	    owner != check->sudo_user)
		return " belongs to another user";
	if (mode_matters &&
	    (file->st_mode & S_IWOTH || (file->st_mode & S_IWGRP && !trust_group(check, file))))
		return " is writable by other users";
	check->is_closed |= S_ISDIR(file->st_mode) && !(file->st_mode & (S_IXGRP | S_IXOTH));
	return NULL;
}

static const char *__ctrace_trust_walk(struct trust_check *check, const char *path, int links)
{
	if (*path == '/') {
		check->length = 0;
		check->is_closed = false;
	}
	while (*path) {
		size_t folder_length = check->length;
		char target[PATH_MAX];
		struct stat file;

		/* For the static analyser, which cannot see that a system call fills them in. */
		file.st_mode = file.st_uid = file.st_gid = 0;
		if (*path == '/') {
			path++;
			continue;
		}
		check->path[check->length++] = '/';
		while (*path && *path != '/' && check->length < PATH_MAX - 2)
			check->path[check->length++] = *path++;
		check->path[check->length] = 0;
		if (check->length >= PATH_MAX - 2 || links > TRUST_MAX_LINKS ||
		    kernel_call(SYS_newfstatat, AT_FDCWD, check->path, &file, AT_SYMLINK_NOFOLLOW))
			return "";

		const char *fault = trust_judge(check, &file);

		if (!fault && S_ISLNK(file.st_mode)) {
			long length = kernel_call(SYS_readlinkat, AT_FDCWD, check->path, target,
						  sizeof target - 1);

			target[length < 0 ? 0 : length] = 0;
			check->length = folder_length;
			fault = length < 0 ? "" : __ctrace_trust_walk(check, target, links + 1);
		}
		if (fault)
			return fault;
	}
	return NULL;
}

/*
 * Returns NULL if the file can be trusted, "" if it cannot be reached, or else what is wrong with
 * check->path, as words to follow it. `sudo_uid` is the value of SUDO_UID, or NULL: under sudo, the
 * user who typed the command is no other user.
 */
static __attribute__((unused)) const char *
__ctrace_trust_fault(struct trust_check *check, const char *path, const char *sudo_uid)
{
	const char *fault = NULL;

	check->user = kernel_call(SYS_geteuid);
	check->group = kernel_call(SYS_getegid);
	check->sudo_user = 0;
	check->root.st_uid = 0;
	kernel_call(SYS_newfstatat, AT_FDCWD, "/", &check->root);
	for (; !check->user && sudo_uid && *sudo_uid; sudo_uid++)
		check->sudo_user = check->sudo_user * 10 + (*sudo_uid - '0');
	if (*path != '/') {
		char folder[PATH_MAX];

		folder[0] = 0;
		kernel_call(SYS_getcwd, folder, sizeof folder);
		fault = *folder == '/' ? __ctrace_trust_walk(check, folder, 0) : "";
	}
	return fault ? fault : __ctrace_trust_walk(check, path, 0);
}

#endif
