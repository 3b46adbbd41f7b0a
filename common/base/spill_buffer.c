#include "common/base/spill_buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void open_file(struct spool *spool)
{
	const char *folder = secure_getenv("TMPDIR");
	char *path;

	if (asprintf(&path, "%s/ctrace-XXXXXX", folder && *folder ? folder : P_tmpdir) < 0) {
		spool->failure = ENOMEM;
		return;
	}
	spool->file = mkostemp(path, O_CLOEXEC);
	spool->has_file = spool->file >= 0;
	if (spool->has_file)
		unlink(path);
	else
		spool->failure = errno;
	free(path);
}

static void write_file(struct spool *spool, uint64_t offset, const char *bytes, size_t size)
{
	for (size_t done = 0; done < size && !spool->failure;) {
		ssize_t written = pwrite(spool->file, bytes + done, size - done, offset + done);

		if (written >= 0)
			done += written;
		else if (errno != EINTR)
			spool->failure = errno;
	}
}

static void spill(struct spool *spool)
{
	if (!spool->has_file && !spool->failure)
		open_file(spool);
	write_file(spool, spool->buffer_offset, spool->buffer, spool->size - spool->buffer_offset);
	spool->buffer_offset = spool->size;
}

uint64_t spool_append(struct spool *spool, const void *bytes, size_t size)
{
	if (spool->size + size - spool->buffer_offset > sizeof(spool->buffer))
		spill(spool);
	memcpy(spool->buffer + (spool->size - spool->buffer_offset), bytes, size);
	spool->size += size;
	return spool->size - size;
}

void spool_patch(struct spool *spool, uint64_t offset, const void *bytes, size_t size)
{
	if (offset >= spool->buffer_offset)
		memcpy(spool->buffer + (offset - spool->buffer_offset), bytes, size);
	else
		write_file(spool, offset, bytes, size);
}

static void load(struct spool *spool, uint64_t offset)
{
	uint64_t rest = spool->size - offset;
	size_t size = rest < sizeof(spool->buffer) ? rest : sizeof(spool->buffer);

	errno = EIO;
	if (!spool->failure && pread(spool->file, spool->buffer, size, offset) != (ssize_t)size)
		spool->failure = errno;
	spool->buffer_offset = offset;
}

void spool_rewind(struct spool *spool)
{
	if (spool->has_file) {
		spill(spool);
		load(spool, 0);
	}
}

bool spool_read(struct spool *spool, uint64_t offset, void *bytes, size_t size)
{
	if (offset + size > spool->size)
		return false;
	if (offset + size - spool->buffer_offset > sizeof(spool->buffer))
		load(spool, offset);
	if (!spool->failure)
		memcpy(bytes, spool->buffer + (offset - spool->buffer_offset), size);
	return !spool->failure;
}

void spool_close(struct spool *spool)
{
	if (spool->has_file)
		close(spool->file);
}
