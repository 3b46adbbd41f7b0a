/* Gives a snapshot the names that the threads have now. The recorder learns of some only later. */
#ifndef CTRACE_LIVE_NAMES_H
#define CTRACE_LIVE_NAMES_H

/* Adds notes to the status file in `copy`, for the processes that record into `folder`. */
void live_names_note(const char *folder, const char *copy);

#endif
