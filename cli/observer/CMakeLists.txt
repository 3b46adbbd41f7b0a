file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(ctrace-observer ${sources} ../perf_access.c)
target_link_libraries(ctrace-observer PRIVATE recording)
install(TARGETS ctrace-observer DESTINATION ${CTRACE_LIBRARY_DIR})
