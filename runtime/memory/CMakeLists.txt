add_library(ctrace-memory SHARED block_table.c link_stub.c malloc.c operators.c symbols.c watcher.c)
# The name without a version belongs to the linker script.
set_target_properties(ctrace-memory PROPERTIES SUFFIX .so.1)
# In every build type: tail calls, tables for bad_alloc to unwind by, and no guesses about malloc().
target_compile_options(ctrace-memory PRIVATE -O2 -fasynchronous-unwind-tables -fno-builtin)
target_link_libraries(ctrace-memory PRIVATE session)
target_link_options(ctrace-memory PRIVATE LINKER:-z,now,-z,nodelete,-z,defs)

add_library(ctrace-memory-stub MODULE link_stub.c)
target_link_options(ctrace-memory-stub PRIVATE LINKER:-soname,$<TARGET_FILE_NAME:ctrace-memory>)

add_library(ctrace-memory-anchor OBJECT link_anchor.c)
set(anchor ${PROJECT_BINARY_DIR}/libctrace-memory-anchor.o)
add_custom_command(OUTPUT ${anchor}
                   COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_OBJECTS:ctrace-memory-anchor> ${anchor}
                   DEPENDS ctrace-memory-anchor $<TARGET_OBJECTS:ctrace-memory-anchor>)
add_custom_target(ctrace-memory-linking ALL DEPENDS ${anchor} ctrace-memory-stub)

set(script ${PROJECT_BINARY_DIR}/libctrace-memory.so)
configure_file(libctrace-memory.ld ${script} COPYONLY)

install(TARGETS ctrace-memory ctrace-memory-stub DESTINATION ${CTRACE_LIBRARY_DIR})
install(FILES ${script} ${anchor} DESTINATION ${CTRACE_LIBRARY_DIR})
