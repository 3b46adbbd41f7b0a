ctrace_require(ust lttng-ust liblttng-ust-dev)
find_package(Threads REQUIRED)

add_library(ctrace-lttng SHARED provider.c call_events.c fd_tracker.c app.c)
set_target_properties(ctrace-lttng PROPERTIES SOVERSION 1)
target_link_libraries(ctrace-lttng PRIVATE session PkgConfig::ust lttng-ust-tracepoint
                                           Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(ctrace-lttng PRIVATE LINKER:-z,now,-z,nodelete,-z,defs)

add_library(ctrace-lttng-query SHARED query.c)
set_target_properties(ctrace-lttng-query PROPERTIES SOVERSION 1)
target_include_directories(ctrace-lttng-query PRIVATE ${ust_INCLUDE_DIRS})
target_link_libraries(ctrace-lttng-query PRIVATE session)
target_link_options(ctrace-lttng-query PRIVATE LINKER:-z,defs)
