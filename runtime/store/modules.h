/* The executable and libraries that have probes, and which body an address lies in. */
#ifndef CTRACE_MODULES_H
#define CTRACE_MODULES_H

#include <stdbool.h>

#include "common/abi/library_abi.h"

/* Once found, it is never freed, so that a site can ask whether its descriptors still exist. */
struct module;

struct code_owner {
	const struct module *module; /* NULL if the code has no probes */
	const struct ctrace_body *body;
};

/* All of a module's bodies, `last` included. Some have no function. */
struct body_span {
	const struct ctrace_body *first;
	const struct ctrace_body *last;
};

struct body_span modules_bodies_around(const struct ctrace_body *any_body);

/* These five take the process's lock, so signals must be masked. */
bool modules_add(const struct ctrace_module *description);
struct code_owner modules_find(uintptr_t address);
struct code_owner modules_find_entry(uintptr_t address); /* see code_is_entry_of() */
bool modules_define_elsewhere(const struct module *own, const struct ctrace_function *function);
bool modules_is_in_return_routine(uintptr_t address);

/* NULL unless one of the body's calls returns there. */
const struct ctrace_place *body_place_of_call(const struct ctrace_body *body,
					      uintptr_t return_address);

/* These two need the lock. */
void modules_remove(const struct ctrace_module *description);
void modules_for_each_attached(void (*visit)(struct ctrace_hooks *hooks));

enum gate_setting {
	GATE_CLOSED,
	GATE_OPEN,
	GATE_SHARED, /* the buffers' own */
};

/* Needs the lock. */
void modules_set_gates(enum gate_setting setting);

/* Lets `record -p` in, through the module whose code is running there. */
void modules_look_for_request(uintptr_t address);

bool modules_are_all_detached(void); /* needs the lock */

/* Needs the lock. Whether some module's destructors have run, and its code may yet. */
bool modules_are_ending(void);

/* Needs the lock. Sets the switches of each module, unless they were last set so. Pins stay. */
void modules_set_switches(uint8_t value);

/* Needs the lock. */
void modules_set_stubs(bool are_wanted);

/* Whether the address lies in its code or data. False of NULL. */
bool module_holds(const struct module *module, uintptr_t address);

/* These two are true of NULL. */
bool module_is_attached(const struct module *module);

/* A module stays mapped after its destructors when the process is exiting, not after dlclose(). */
bool module_is_mapped(const struct module *module);

#endif
