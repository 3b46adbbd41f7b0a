#include "cli/installation.h"

#include <glib.h>
#include <sys/auxv.h>

#include "runtime/probe_abi.h"

/* Relative to the command, so that an installation can be moved. */
char *installation_library_folder(void)
{
	g_autofree char *command = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *folder =
		g_path_get_dirname(command ? command : (const char *)getauxval(AT_EXECFN));
	g_autofree char *beside = g_build_filename(folder, CTRACE_RUNTIME_FILE, NULL);

	if (g_file_test(beside, G_FILE_TEST_EXISTS))
		return g_steal_pointer(&folder);
	return g_canonicalize_filename(CTRACE_LIBRARIES_FROM_COMMAND, folder);
}
