#include "runtime/session/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "common/format/clock.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/kernel.h"

extern const char embedded_metadata_tsdl[];

/* A separate chmod is needed, since the program's umask may remove the owner's rights too. */
static long make_folder(const char *path)
{
	long made = kernel_call(SYS_mkdirat, AT_FDCWD, path, S_IRWXU);

	if (made == 0)
		kernel_call(SYS_fchmodat, AT_FDCWD, path, S_IRWXU);
	return made;
}

static long make_folders(char *path)
{
	long cause = -ENOENT;

	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = 0;

		long made = make_folder(path);

		if (made && made != -EEXIST && made != -ENOENT)
			cause = made;
		*slash = '/';
	}

	long made = make_folder(path);

	return made == -ENOENT ? cause : made;
}

static long write_file(long folder, const char *name, const struct iovec parts[2])
{
	long bytes = (long)(parts[0].iov_len + parts[1].iov_len);

	if ((uint64_t)bytes > kernel_file_size_limit())
		return -EFBIG;

	long fd = kernel_open_private(folder, name, O_WRONLY | O_CREAT | O_TRUNC);

	if (fd < 0)
		return fd;

	long written = kernel_call(SYS_writev, fd, parts, 2);

	kernel_call(SYS_close, fd);
	return written < 0 ? written : written < bytes ? -ENOSPC : 0;
}

static long write_first_files(long folder)
{
	struct trace_status status = { .magic = TRACE_STATUS_MAGIC,
				       .version = TRACE_FORMAT_VERSION,
				       .pid_namespace = kernel_pid_namespace() };
	char head[256];

	clock_calibrate(&status);

	struct trace_clock clock = status.clock;

	int64_t epoch_ns = clock.epoch_ns > 0 ? clock.epoch_ns : 0;
	size_t length = snprintf(head, sizeof head,
				 "/* CTF 1.8 */\n\nclock {\n\tname = ticks;\n\tfreq = %" PRIu64
				 ";\n\toffset_s = %" PRId64 ";\n\toffset = %" PRIu64
				 ";\n\tabsolute = true;\n};\n",
				 clock.ticks_per_second, epoch_ns / NS_PER_SECOND,
				 epoch_ns % NS_PER_SECOND * clock.ticks_per_second / NS_PER_SECOND);
	const struct iovec metadata[] = {
		{ head, length }, { (void *)embedded_metadata_tsdl, strlen(embedded_metadata_tsdl) }
	};
	long result = write_file(folder, TRACE_STATUS_FILE,
				 (struct iovec[2]){ { &status, sizeof status } });

	return result ? result : write_file(folder, TRACE_METADATA_FILE, metadata);
}

/* Many processes may start at once. Each prepares a folder, and the first to rename it wins. */
static long create(const struct recording *recording)
{
	char draft[PATH_MAX];
	uint32_t unique = kernel_call(SYS_gettid);

	kernel_call(SYS_getrandom, &unique, sizeof unique, 0);
	snprintf(draft, sizeof draft, "%s.%" PRIx32, recording->folder, unique);

	long result = make_folders(draft);
	long folder =
		result ? result : kernel_call(SYS_openat, AT_FDCWD, draft, O_PATH | O_CLOEXEC);

	result = folder < 0 ? folder : write_first_files(folder);
	if (!result)
		result =
			kernel_call(SYS_renameat2, AT_FDCWD, draft, AT_FDCWD, recording->folder, 0);
	if (result) {
		kernel_call(SYS_unlinkat, folder, TRACE_STATUS_FILE, 0);
		kernel_call(SYS_unlinkat, folder, TRACE_METADATA_FILE, 0);
		kernel_call(SYS_unlinkat, AT_FDCWD, draft, AT_REMOVEDIR);
	}
	if (folder >= 0)
		kernel_call(SYS_close, folder);
	return result == -ENOTEMPTY || result == -EEXIST ? 0 : result;
}

static long map_status(struct recording *recording)
{
	long fd = kernel_call(SYS_openat, AT_FDCWD, recording->status_path, O_RDWR | O_CLOEXEC);
	struct trace_status header = { 0 };
	struct stat file = { 0 };

	if (fd < 0)
		return fd;

	kernel_call(SYS_fstat, fd, &file);
	recording->status_inode = file.st_ino;

	bool is_valid = kernel_call(SYS_read, fd, &header, sizeof header) == sizeof header &&
			header.magic == TRACE_STATUS_MAGIC &&
			header.version == TRACE_FORMAT_VERSION;

	/* The mapping keeps the lock. */
	kernel_call(SYS_fcntl, fd, F_OFD_SETLK, &(struct flock){ .l_type = F_RDLCK });
	recording->status = is_valid ? kernel_map(sizeof header, MAP_SHARED, (int)fd) : NULL;
	kernel_call(SYS_close, fd);
	return recording->status ? 0 : is_valid ? -ENOMEM : -EBADMSG;
}

/*
 * The path is absolute, since the program may change its directory. It names the boot, since a
 * clock is valid for only one.
 */
long recording_name(struct recording *recording, const char *directory)
{
	char current[PATH_MAX] = "";
	char boot[sizeof "01234567"];
	long result = directory[0] == '/' ? 0 : kernel_call(SYS_getcwd, current, sizeof current);

	if (result < 0)
		return result;
	kernel_read_text("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
	if (snprintf(recording->folder, sizeof recording->folder, "%s%s%s/%s-v%d", current,
		     *current ? "/" : "", directory, *boot ? boot : "boot",
		     TRACE_FORMAT_VERSION) >= (int)sizeof recording->folder)
		return -ENAMETOOLONG;
	snprintf(recording->status_path, sizeof recording->status_path, "%s/" TRACE_STATUS_FILE,
		 recording->folder);
	return 0;
}

int recording_join(struct recording *recording, const char *directory, struct error *error)
{
	long result = recording_name(recording, directory);

	if (!result && (result = map_status(recording)) == -ENOENT && !(result = create(recording)))
		result = map_status(recording);
	if (result)
		error_set(error, (int)-result, "cannot record into %s", directory);
	else
		clock_join(recording->status);
	return (int)result;
}

int recording_check_place(const struct recording *recording)
{
	struct stat file = { 0 };
	int result = (int)kernel_call(SYS_newfstatat, AT_FDCWD, recording->status_path, &file, 0);

	return result ? result : file.st_ino == recording->status_inode ? 0 : -ENOENT;
}

void recording_note(const struct recording *recording, const struct trace_note *note)
{
	if (recording_check_place(recording))
		return;

	long fd = kernel_call(SYS_openat, AT_FDCWD, recording->status_path,
			      O_WRONLY | O_APPEND | O_CLOEXEC);

	if (fd < 0)
		return;

	/* Passing the limit would raise SIGXFSZ. Other processes append too, so leave a margin. */
	long end = kernel_call(SYS_lseek, fd, 0, SEEK_END);

	if (end + 32 * sizeof *note <= kernel_file_size_limit())
		kernel_call(SYS_write, fd, note, sizeof *note);
	kernel_call(SYS_close, fd);
}

enum trace_loss loss_of_errno(int cause)
{
	switch (cause) {
	case ENOSPC:
	case EDQUOT:
		return LOSS_DISK_FULL;
	case EFBIG:
		return LOSS_FILE_SIZE_LIMIT;
	case EMFILE:
	case ENFILE:
		return LOSS_DESCRIPTOR_LIMIT;
	case ENOMEM:
		return LOSS_NO_MEMORY;
	case EACCES:
	case EPERM:
	case EROFS:
		return LOSS_NO_PERMISSION;
	case ENOENT:
	case ENOTDIR:
		return LOSS_DIRECTORY_GONE;
	case ESTALE:
		return LOSS_TRUNCATED;
	default:
		return LOSS_WRITE_ERROR;
	}
}
