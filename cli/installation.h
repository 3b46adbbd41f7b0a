/* Finds the other files of this installation of ctrace. */
#ifndef CTRACE_INSTALLATION_H
#define CTRACE_INSTALLATION_H

#define PLUGIN_FILE "ctrace.so"

/*
 * The paths of this command, of the folder with the plugin and the runtime, and of the folder with
 * ctrace.h. Each is to g_free().
 */
char *installation_command(void);
char *installation_library_folder(void);
char *installation_header_folder(void);

#endif
