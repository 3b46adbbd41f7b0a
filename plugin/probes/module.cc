#include "plugin/probes/module.h"

#include "common/abi/probe_abi.h"
#include "plugin/base/assembly.h"
#include "plugin/base/files.h"
#include "plugin/base/machine.h"

extern "C" const char embedded_module_start_s[];

void module_write_constructor()
{
	std::string text = embedded_module_start_s;
	const std::string placeholder = "\"@RUNTIME_PATH@\"";

	text.replace(
		text.find(placeholder), placeholder.size(),
		assembler_string(path_beside_plugin(CTRACE_RUNTIME_FOLDER CTRACE_RUNTIME_FILE)));
	machine_write_assembly("\t.pushsection .text\n" + text + "\t.popsection\n");
}
