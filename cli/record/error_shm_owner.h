/* Creates and reads the segment that runtime/session/error_shm.h describes. */
#ifndef CTRACE_ERROR_SHM_OWNER_H
#define CTRACE_ERROR_SHM_OWNER_H

#include <stdbool.h>
#include <stdint.h>

struct error_shm;

/* Later children of this process inherit its address. Returns NULL on failure. */
struct error_shm *error_shm_open(void);

/* Returns a set of enum trace_loss. `shm` may be NULL. */
uint32_t error_shm_losses(const struct error_shm *shm);

/* Whether a descendant is still running. It may yet start a program with probes. */
bool error_shm_has_users(const struct error_shm *shm);

#endif
