/* Switches the modules' probes on and off, as the process and its writer want them. */
#ifndef CTRACE_SWITCHING_H
#define CTRACE_SWITCHING_H

#include "runtime/calls/recorder.h"

typedef void hook_installer(struct ctrace_hooks *hooks);

/* Those of calibration_call(), which are switched with the modules'. */
extern struct ctrace_hooks calibration_hooks __attribute__((visibility("hidden")));

/* These need the process's lock. */

/* Call it first. `install` and `switch_off` are those of hooks.h, which lies above this. */
void switching_use(hook_installer *install, hook_installer *switch_off);

/* After any change to what is recorded. Every module gets the hooks that suit it. */
void switching_update(void);

/* Updates only if the writer has paused, resumed or ended the recording. */
void switching_follow_writer(void);

/* Stops recording for good, since another runtime takes the modules over. */
void switching_give_way(void);

/* Lets the threads count calls, unless that must wait. */
void switching_begin_counting(void);

/* Keeps every thread's probes from the buffers, which are about to go or are a parent's. */
void switching_cut_off(const struct recorder *recorders);

/* Whether the recording is over, and the process has yet to notice. */
bool switching_is_about_to_end(void);

#endif
