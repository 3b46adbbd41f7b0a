find_package(Threads REQUIRED)

# Probes run between any two instructions: their code may not touch vector registers, nor call libc.
set(probe_safe -mgeneral-regs-only -fno-stack-protector -fno-tree-loop-distribute-patterns
               -U_FORTIFY_SOURCE)

# What `ctrace record` shares with the runtime.
add_library(recording STATIC clock.c command_line.c detached.c kernel.c machine_x86_64.c observer.c
                             loader.c recording.c settings.c)
target_compile_options(recording PRIVATE ${probe_safe})
target_link_libraries(recording PUBLIC core ${CMAKE_DL_LIBS})
ctrace_embed(recording metadata.tsdl)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
get_target_property(shared_sources recording SOURCES)
list(REMOVE_ITEM sources ${shared_sources})
add_library(runtime-objects OBJECT ${sources})
target_compile_options(runtime-objects PRIVATE ${probe_safe})
add_library(runtime SHARED $<TARGET_OBJECTS:runtime-objects>)
set_target_properties(runtime PROPERTIES OUTPUT_NAME ctrace SOVERSION 1)
target_link_libraries(runtime PRIVATE recording Threads::Threads)
# Lazy binding would run the loader inside a probe, and threads outlive the library that loaded us.
target_link_options(runtime PRIVATE LINKER:-z,now,-z,nodelete,-z,defs)

configure_file(include/ctrace.h ${PROJECT_BINARY_DIR}/include/ctrace.h COPYONLY)

add_subdirectory(lttng)
add_subdirectory(static)

# The C API's half that may use libc freely, and the library that watches the allocator.
file(GLOB parts CONFIGURE_DEPENDS api/CMakeLists.txt memory/CMakeLists.txt)
foreach(part ${parts})
  get_filename_component(folder ${part} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
