/* Where the rest of ctrace lies. */
#ifndef CTRACE_INSTALLATION_H
#define CTRACE_INSTALLATION_H

#define PLUGIN_FILE "ctrace.so"

/* This command, the folder with the plugin and the runtime, and the one with ctrace.h: g_free(). */
char *installation_command(void);
char *installation_library_folder(void);
char *installation_header_folder(void);

#endif
