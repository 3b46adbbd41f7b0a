# Each cmd_NAME.c is the subcommand NAME.
file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cmd_*.c)
list(TRANSFORM commands REPLACE "cmd_(.*)\\.c" "COMMAND(\\1)")
list(JOIN commands " " commands)
file(CONFIGURE OUTPUT command_list.h CONTENT "#define EACH_COMMAND ${commands}\n")

file(GLOB sources CONFIGURE_DEPENDS *.c doctor/*.c)
list(FILTER sources EXCLUDE REGEX "/sample\\.c$")
add_executable(ctrace ${sources})
ctrace_embed(ctrace doctor/sample.c)
target_include_directories(ctrace PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ctrace PRIVATE converters recording)
add_dependencies(ctrace ctrace-observer)

add_subdirectory(keeper)

ctrace_require(ust lttng-ust liblttng-ust-dev)
file(GLOB forwarder_sources CONFIGURE_DEPENDS forwarder/*.c)
add_executable(ctrace-forwarder ${forwarder_sources} ../converters/whole_folder.c)
target_link_libraries(ctrace-forwarder PRIVATE core PkgConfig::glib PkgConfig::zlib PkgConfig::ust)

file(RELATIVE_PATH libraries /${CMAKE_INSTALL_BINDIR} /${CTRACE_LIBRARY_DIR})
file(RELATIVE_PATH headers /${CMAKE_INSTALL_BINDIR} /${CMAKE_INSTALL_INCLUDEDIR})
set_property(SOURCE installation.c PROPERTY COMPILE_DEFINITIONS
             CTRACE_LIBRARIES_FROM_COMMAND="${libraries}" CTRACE_HEADERS_FROM_COMMAND="${headers}")
