/* Adds the threads' current names to a snapshot, since the recorder notices a new name late. */
#ifndef CTRACE_LIVE_NAMES_H
#define CTRACE_LIVE_NAMES_H

/* Adds notes to the status file in `copy`, for the processes that record into `folder`. */
void live_names_note(const char *folder, const char *copy);

#endif
