/* A running process, as seen through /proc: its memory, its modules and its symbols. */
#ifndef CTRACE_ATTACH_TARGET_H
#define CTRACE_ATTACH_TARGET_H

#include <glib.h>

#include "common/abi/attach_abi.h"
#include "common/base/error.h"

struct target {
	int pid;
	int task; /* a living thread, through which /proc shows the process */
	int64_t start_time;
	int folder;       /* /proc/PID, with a lock against a second `record` */
	int memory;       /* /proc/PID/mem, which ends with an exec */
	GArray *objects;  /* struct loaded_object */
	uintptr_t module; /* the address of some module's state */
};

/* Returns 0, or -1 with the cause and the way out. Call target_close() in either case. */
int target_open(struct target *target, int pid, struct error *error);
void target_close(struct target *target);

int target_refuse_as_busy(const struct target *target, struct error *error);

bool target_has_ended(const struct target *target);

/* Whether it now runs another program than at target_open(). */
bool target_has_executed(const struct target *target);

bool target_read(const struct target *target, uintptr_t address, void *to, size_t bytes);
bool target_write(const struct target *target, uintptr_t address, const void *from, size_t bytes);

/* The address of the anchor that its modules share now, or 0. */
uintptr_t target_anchor(struct target *target);

#define LIBC "libc.so"
#define LOADER "ld-linux"

/* Looks in the object whose file name starts with `prefix`. Returns the address, or 0. */
uintptr_t target_symbol(const struct target *target, const char *prefix, const char *name);

/* The numbers after a label in /proc/PID/status. Returns how many there are. */
int target_status(const struct target *target, const char *label, int64_t *numbers, int room);

/* The inode number of its namespace of this kind, or 0. `pid` 0 stands for this process. */
uint32_t namespace_of(int pid, const char *kind);

#endif
