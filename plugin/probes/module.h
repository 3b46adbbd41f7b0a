/* Gives a file with probes the constructor that finds the runtime: runtime/module/start.c. */
#ifndef CTRACE_PLUGIN_MODULE_H
#define CTRACE_PLUGIN_MODULE_H

void module_write_constructor();

#endif
