ctrace_require(ust lttng-ust liblttng-ust-dev)
find_package(Threads REQUIRED)

# In this order, the destructor in provider.c runs while the events are still registered.
add_library(ctrace-lttng SHARED app.c call_events.c calls.c counts.c definitions.c delivery.c
                                dropped_calls.c fd_tracker.c last_thread.c queue.c sampler.c sender.c
                                ust/sigmask_hook.c provider.c)
set_source_files_properties(dropped_calls.c PROPERTIES COMPILE_OPTIONS
                            $<$<STREQUAL:${probe},x86_64>:-mgeneral-regs-only>)
set_target_properties(ctrace-lttng PROPERTIES SOVERSION 1)
target_link_libraries(ctrace-lttng PRIVATE session PkgConfig::ust lttng-ust-tracepoint lttng-ust-common
                                           Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(ctrace-lttng PRIVATE -fno-plt)
target_link_options(ctrace-lttng PRIVATE LINKER:-z,now,-z,nodelete,-z,defs)

add_library(ctrace-lttng-query SHARED query.c)
set_target_properties(ctrace-lttng-query PROPERTIES SOVERSION 1)
target_include_directories(ctrace-lttng-query PRIVATE ${ust_INCLUDE_DIRS})
target_link_libraries(ctrace-lttng-query PRIVATE session)
target_link_options(ctrace-lttng-query PRIVATE LINKER:-z,defs)
