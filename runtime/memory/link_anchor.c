/* A use of the watcher, in each program that links it; see libctrace-memory.ld. */
void ctrace_memory_linked(void);

static void (*const anchor)(void) __attribute__((used, retain)) = ctrace_memory_linked;
