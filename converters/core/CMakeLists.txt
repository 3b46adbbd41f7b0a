# The core needs libc alone, so that it can run inside users' programs.
file(GLOB core_sources CONFIGURE_DEPENDS *.c)
add_library(core STATIC ${core_sources})
target_link_libraries(core PUBLIC m)
# The recorder matches names inside probes.
set_source_files_properties(glob.c PROPERTIES COMPILE_OPTIONS -fno-tree-loop-distribute-patterns)
