# It needs libc alone, so that it can run inside users' programs and inside GCC.
file(GLOB sources CONFIGURE_DEPENDS base/*.c format/*.c events/*.c process/*.c)
add_library(common STATIC ${sources})
target_link_libraries(common PUBLIC m)
# The recorder matches names inside probes.
set_source_files_properties(format/glob.c PROPERTIES COMPILE_OPTIONS
                            $<$<C_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns>)
