# In a folder of its own, since Babeltrace loads every library in a folder that it is given.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(babeltrace-plugin-ctrace MODULE ${sources})
set_target_properties(babeltrace-plugin-ctrace PROPERTIES
                      PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/babeltrace2)
target_link_libraries(babeltrace-plugin-ctrace PRIVATE converters)
target_link_options(babeltrace-plugin-ctrace PRIVATE LINKER:-z,defs)
# Babeltrace's macros count on it.
set_source_files_properties(plugin.c PROPERTIES COMPILE_OPTIONS -fvisibility=default)

install(TARGETS babeltrace-plugin-ctrace DESTINATION ${CTRACE_BABELTRACE_DIR})
