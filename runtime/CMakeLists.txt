find_package(Threads REQUIRED)

# The recorder may not call libc by accident. The x86-64 probe runs between any two instructions,
# so its code may not touch vector registers either.
set(probe_safe -fno-stack-protector -fno-tree-loop-distribute-patterns -U_FORTIFY_SOURCE
               $<$<STREQUAL:${probe},x86_64>:-mgeneral-regs-only>)
set_source_files_properties(machine/machine_portable.c PROPERTIES COMPILE_OPTIONS
                            "-fno-stack-clash-protection;-fstack-check=no")

# What `ctrace record` and the helpers share with the runtime. They keep libc's memcpy().
file(GLOB shared_sources CONFIGURE_DEPENDS machine/*.c sys/*.c session/*.c)
list(FILTER shared_sources EXCLUDE REGEX "${other_probes_files}|/bytes\\.c$")
add_library(session STATIC ${shared_sources})
target_compile_options(session PRIVATE ${probe_safe})
target_link_libraries(session PUBLIC common ${CMAKE_DL_LIBS})
ctrace_embed(session ../common/format/metadata.tsdl)

file(GLOB sources CONFIGURE_DEPENDS sys/bytes.c store/*.c calls/*.c events/*.c repair/*.c backends/*.c
     sending/*.c hooks/*.c control/*.c)
list(FILTER sources EXCLUDE REGEX ${other_probes_files})
list(FILTER sources EXCLUDE REGEX "control/(start|lttng_loader|collecting)\\.c$")
add_library(runtime-objects OBJECT ${sources})
target_compile_options(runtime-objects PRIVATE ${probe_safe})
# These need libc and the loader, so the image for attaching lacks them.
add_library(runtime-start OBJECT control/start.c control/lttng_loader.c control/collecting.c)
target_compile_options(runtime-start PRIVATE ${probe_safe})
add_library(runtime SHARED $<TARGET_OBJECTS:runtime-objects> $<TARGET_OBJECTS:runtime-start>)
set_target_properties(runtime PROPERTIES OUTPUT_NAME ctrace SOVERSION 1)
target_link_libraries(runtime PRIVATE session model Threads::Threads)
# Lazy binding would run the loader inside a probe, and threads outlive the library that loaded us.
target_link_options(runtime PRIVATE LINKER:-z,now,-z,nodelete,-z,defs)
install(TARGETS runtime DESTINATION ${CTRACE_LIBRARY_DIR})

configure_file(include/ctrace.h ${PROJECT_BINARY_DIR}/include/ctrace.h COPYONLY)

add_subdirectory(static)
if(probe STREQUAL x86_64)
  add_subdirectory(image)
endif()

# The C API's half that may use libc freely, and the library that watches the allocator.
add_subdirectory(api)
add_subdirectory(memory)
