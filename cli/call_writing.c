#include "cli/call_writing.h"

#include <errno.h>

int write_calls(struct reading *reading, struct call_writer *writer)
{
	if (!writer)
		return error_set(&reading->error, ENOMEM, "cannot start");

	int result = reading_read(reading, &writer->consumer);
	int cause = result == 0 ? writer->finish(writer, reading->run) : 0;

	writer->free(writer);
	/* The output reports its own failures, and knows which to keep quiet about. */
	if (cause && !ferror(reading->out))
		return error_set(&reading->error, cause, "cannot hold the calls%s",
				 cause == ENOMEM ? "" : " in a temporary file (set TMPDIR)");
	return result;
}
