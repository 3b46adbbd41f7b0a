# A program of its own, since loading liblttng-ctl would slow the start of every command.
ctrace_require(lttng_control lttng-ctl liblttng-ctl-dev)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(ctrace-supervisor ${sources})
target_link_libraries(ctrace-supervisor PRIVATE io PkgConfig::lttng_control)
install(TARGETS ctrace-supervisor DESTINATION ${CTRACE_LIBRARY_DIR})
