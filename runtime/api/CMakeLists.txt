file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(api OBJECT ${sources})
set_source_files_properties(collector.c event_log.c PROPERTIES COMPILE_OPTIONS "${probe_safe}")
target_link_libraries(runtime PRIVATE api)
