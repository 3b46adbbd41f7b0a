# Each commands/cmd_NAME.c is the subcommand NAME.
file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} commands/cmd_*.c)
list(TRANSFORM commands REPLACE "commands/cmd_(.*)\\.c" "COMMAND(\\1)")
list(JOIN commands " " commands)
file(CONFIGURE OUTPUT command_list.h CONTENT "#define EACH_COMMAND ${commands}\n")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/sample\\.c$")
add_executable(ctrace ${sources})
ctrace_embed(ctrace doctor/sample.c)
target_include_directories(ctrace PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# Most rows of an option table leave its last field out.
target_compile_options(ctrace PRIVATE -Wno-missing-field-initializers)
target_link_libraries(ctrace PRIVATE converters session)
add_dependencies(ctrace ctrace-observer ctrace-supervisor)
if(probe STREQUAL x86_64)
  add_dependencies(ctrace image)
endif()

file(RELATIVE_PATH libraries /${CMAKE_INSTALL_BINDIR} /${CTRACE_LIBRARY_DIR})
file(RELATIVE_PATH headers /${CMAKE_INSTALL_BINDIR} /${CMAKE_INSTALL_INCLUDEDIR})
set_property(SOURCE installation.c PROPERTY COMPILE_DEFINITIONS
             CTRACE_LIBRARIES_FROM_COMMAND="${libraries}" CTRACE_HEADERS_FROM_COMMAND="${headers}")
