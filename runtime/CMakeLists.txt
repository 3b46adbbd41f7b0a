find_package(Threads REQUIRED)

# The recorder may not call libc by accident. The tuned probe runs between any two instructions, so
# its code may not touch vector registers either.
set(probe_safe -fno-stack-protector -fno-tree-loop-distribute-patterns -U_FORTIFY_SOURCE
               $<$<STREQUAL:${probe},x86_64>:-mgeneral-regs-only>)
set_source_files_properties(machine_portable.c PROPERTIES COMPILE_OPTIONS
                            "-fno-stack-clash-protection;-fstack-check=no")

# What `ctrace record` shares with the runtime.
add_library(recording STATIC clock.c command_line.c detached.c kernel.c machine_${probe}.c observer.c
                             installed.c loader.c proc.c recording.c settings.c)
target_compile_options(recording PRIVATE ${probe_safe})
target_link_libraries(recording PUBLIC core ${CMAKE_DL_LIBS})
ctrace_embed(recording metadata.tsdl)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
get_target_property(shared_sources recording SOURCES)
list(REMOVE_ITEM sources ${shared_sources})
list(FILTER sources EXCLUDE REGEX ${other_probes_files})
add_library(runtime-objects OBJECT ${sources})
target_compile_options(runtime-objects PRIVATE ${probe_safe})
add_library(runtime SHARED $<TARGET_OBJECTS:runtime-objects>)
set_target_properties(runtime PROPERTIES OUTPUT_NAME ctrace SOVERSION 1)
target_link_libraries(runtime PRIVATE recording Threads::Threads)
# Lazy binding would run the loader inside a probe, and threads outlive the library that loaded us.
target_link_options(runtime PRIVATE LINKER:-z,now,-z,nodelete,-z,defs)
install(TARGETS runtime DESTINATION ${CTRACE_LIBRARY_DIR})

configure_file(include/ctrace.h ${PROJECT_BINARY_DIR}/include/ctrace.h COPYONLY)

add_subdirectory(static)

# The C API's half that may use libc freely, and the library that watches the allocator.
add_subdirectory(api)
add_subdirectory(memory)
