/*
 * What -lctrace-memory gives the linker.
 *
 * The anchor keeps --as-needed from dropping the watcher from a program that never names malloc().
 * The stub has the watcher's soname and none of its allocator functions, so that the program links
 * jemalloc or libstdc++ just as it would without it.
 */
INPUT(libctrace-memory-anchor.o libctrace-memory-stub.so)
