/* Adds the constructor that loads the runtime (runtime/module/start.c) to a file with probes. */
#ifndef CTRACE_PLUGIN_MODULE_H
#define CTRACE_PLUGIN_MODULE_H

void module_write_constructor();

#endif
