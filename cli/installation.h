/* Where the rest of ctrace lies. */
#ifndef CTRACE_INSTALLATION_H
#define CTRACE_INSTALLATION_H

/* The folder with the plugin and the runtime, and the one with ctrace.h. Both are to g_free(). */
char *installation_library_folder(void);
char *installation_header_folder(void);

#endif
