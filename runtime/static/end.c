/* Linked last, so that loader.c can tell where the runtime's code ends. */
__asm__(".pushsection .text\n"
	".globl runtime_code_end; .hidden runtime_code_end\n"
	"runtime_code_end:\n"
	".popsection");
