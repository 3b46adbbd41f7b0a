/* `record`'s end of runtime/session/error_shm.h. */
#ifndef CTRACE_ERROR_SHM_OWNER_H
#define CTRACE_ERROR_SHM_OWNER_H

#include <stdbool.h>
#include <stdint.h>

struct loss_box;

/* Makes one that this process's later children can reach. Returns NULL if it cannot. */
struct loss_box *loss_box_open(void);

/* A set of enum trace_loss. `box` may be NULL. */
uint32_t loss_box_losses(const struct loss_box *box);

/* Whether a descendant lives on, which may yet run a program with probes. */
bool loss_box_has_users(const struct loss_box *box);

#endif
