#include "common/base/spill_buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void open_file(struct spill_buffer *spill)
{
	const char *folder = secure_getenv("TMPDIR");
	char *path;

	if (asprintf(&path, "%s/ctrace-XXXXXX", folder && *folder ? folder : P_tmpdir) < 0) {
		spill->failure = ENOMEM;
		return;
	}
	spill->file = mkostemp(path, O_CLOEXEC);
	spill->has_file = spill->file >= 0;
	if (spill->has_file)
		unlink(path);
	else
		spill->failure = errno;
	free(path);
}

static void write_file(struct spill_buffer *spill, uint64_t offset, const char *bytes, size_t size)
{
	for (size_t done = 0; done < size && !spill->failure;) {
		ssize_t written = pwrite(spill->file, bytes + done, size - done, offset + done);

		if (written >= 0)
			done += written;
		else if (errno != EINTR)
			spill->failure = errno;
	}
}

static void write_out(struct spill_buffer *spill)
{
	if (!spill->has_file && !spill->failure)
		open_file(spill);
	write_file(spill, spill->buffer_offset, spill->buffer, spill->size - spill->buffer_offset);
	spill->buffer_offset = spill->size;
}

uint64_t spill_buffer_append(struct spill_buffer *spill, const void *bytes, size_t size)
{
	if (spill->size + size - spill->buffer_offset > sizeof(spill->buffer))
		write_out(spill);
	memcpy(spill->buffer + (spill->size - spill->buffer_offset), bytes, size);
	spill->size += size;
	return spill->size - size;
}

void spill_buffer_patch(struct spill_buffer *spill, uint64_t offset, const void *bytes, size_t size)
{
	if (offset >= spill->buffer_offset)
		memcpy(spill->buffer + (offset - spill->buffer_offset), bytes, size);
	else
		write_file(spill, offset, bytes, size);
}

static void read_file(struct spill_buffer *spill, uint64_t offset, void *bytes, size_t size)
{
	errno = EIO;
	if (!spill->failure && size && pread(spill->file, bytes, size, offset) != (ssize_t)size)
		spill->failure = errno;
}

static void load(struct spill_buffer *spill, uint64_t offset)
{
	uint64_t rest = spill->size - offset;
	size_t size = rest < sizeof(spill->buffer) ? rest : sizeof(spill->buffer);

	read_file(spill, offset, spill->buffer, size);
	spill->buffer_offset = offset;
}

void spill_buffer_rewind(struct spill_buffer *spill)
{
	if (spill->has_file) {
		write_out(spill);
		load(spill, 0);
	}
}

bool spill_buffer_read(struct spill_buffer *spill, uint64_t offset, void *bytes, size_t size)
{
	if (offset + size > spill->size)
		return false;
	if (offset < spill->buffer_offset) {
		read_file(spill, offset, bytes, size);
		return !spill->failure;
	}
	if (offset + size - spill->buffer_offset > sizeof(spill->buffer))
		load(spill, offset);
	if (!spill->failure)
		memcpy(bytes, spill->buffer + (offset - spill->buffer_offset), size);
	return !spill->failure;
}

void spill_buffer_close(struct spill_buffer *spill)
{
	if (spill->has_file)
		close(spill->file);
}
