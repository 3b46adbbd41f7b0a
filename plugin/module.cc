#include "plugin/module.h"

#include "plugin/descriptors.h"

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

	text.replace(text.find(placeholder), placeholder.size(),
		     assembler_string(path_beside_plugin(CTRACE_RUNTIME_FILE)));
	fprintf(asm_out_file, "\t.att_syntax\n\t.pushsection .text\n%s\t.popsection\n%s",
		text.c_str(), ix86_asm_dialect == ASM_INTEL ? "\t.intel_syntax noprefix\n" : "");
}
