#include "plugin/probes/module.h"

#include "plugin/base/machine.h"

#include <dlfcn.h>

extern "C" const char embedded_module_start_s[];

std::string path_beside_plugin(const char *file)
{
	Dl_info plugin;

	if (!dladdr(embedded_module_start_s, &plugin))
		return file;

	char *path = lrealpath(plugin.dli_fname);
	std::string folder(path, lbasename(path) - path);

	free(path);
	return folder + file;
}

void module_write_constructor()
{
	std::string text = embedded_module_start_s;
	const std::string placeholder = "\"@RUNTIME_PATH@\"";

	text.replace(
		text.find(placeholder), placeholder.size(),
		assembler_string(path_beside_plugin(CTRACE_RUNTIME_FOLDER CTRACE_RUNTIME_FILE)));
	machine_write_assembly("\t.pushsection .text\n" + text + "\t.popsection\n");
}
