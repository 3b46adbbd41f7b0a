/* All that the linker is shown of the watcher; see libctrace-memory.ld. */
__attribute__((visibility("default"))) void ctrace_memory_linked(void)
{
}
