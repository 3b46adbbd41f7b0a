/*
 * What -lctrace gives the linker under -static.
 *
 * Probed files refer to the runtime only weakly, which takes nothing out of an archive. Asking for
 * any name that they do not use brings in all of it.
 */
EXTERN(ctrace_start)
INPUT(libctrace-static.a -lm)
ASSERT(DEFINED(__libc_setup_tls), "libctrace.a is for -static programs; others link libctrace.so")
