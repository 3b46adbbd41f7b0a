file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(ctrace-observer ${sources})
target_link_libraries(ctrace-observer PRIVATE session model common)
install(TARGETS ctrace-observer DESTINATION ${CTRACE_LIBRARY_DIR})
