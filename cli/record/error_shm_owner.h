/* `record`'s end of runtime/session/error_shm.h. */
#ifndef CTRACE_ERROR_SHM_OWNER_H
#define CTRACE_ERROR_SHM_OWNER_H

#include <stdbool.h>
#include <stdint.h>

struct error_shm;

/* Makes one that this process's later children can reach. Returns NULL if it cannot. */
struct error_shm *error_shm_open(void);

/* A set of enum trace_loss. `box` may be NULL. */
uint32_t error_shm_losses(const struct error_shm *box);

/* Whether a descendant lives on, which may yet run a program with probes. */
bool error_shm_has_users(const struct error_shm *box);

#endif
