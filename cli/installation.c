#include "cli/installation.h"

#include <glib.h>
#include <sys/auxv.h>

#include "common/abi/probe_abi.h"

char *installation_command(void)
{
	char *command = g_file_read_link("/proc/self/exe", NULL);

	return command ? command : g_strdup((const char *)getauxval(AT_EXECFN));
}

/* Relative to the command, so that an installation can be moved. */
static char *find_folder(const char *in_build, const char *installed)
{
	g_autofree char *command = installation_command();
	g_autofree char *folder = g_path_get_dirname(command);
	g_autofree char *beside = g_build_filename(folder, CTRACE_RUNTIME_FILE, NULL);

	return g_canonicalize_filename(
		g_file_test(beside, G_FILE_TEST_EXISTS) ? in_build : installed, folder);
}

char *installation_library_folder(void)
{
	return find_folder(".", CTRACE_LIBRARIES_FROM_COMMAND);
}

char *installation_header_folder(void)
{
	return find_folder("include", CTRACE_HEADERS_FROM_COMMAND);
}
