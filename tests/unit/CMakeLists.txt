ctrace_require(cunit cunit libcunit1-dev)
ctrace_require(jansson jansson libjansson-dev)
ctrace_require(libxml libxml-2.0 libxml2-dev)

# Each test_NAME.c is one CTest test, unit_NAME. The files in support/ serve them all.
file(GLOB tests CONFIGURE_DEPENDS */test_*.c)
file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(unit_support STATIC ${support})
target_link_libraries(unit_support PUBLIC converters PkgConfig::cunit PkgConfig::jansson
                                          PkgConfig::libxml)
add_custom_target(unit_tests)

# This one imitates the x86-64 probe, and runs the recorder's own code, which only GCC compiles.
if(NOT probe STREQUAL x86_64 OR NOT CMAKE_C_COMPILER_ID STREQUAL GNU)
  list(FILTER tests EXCLUDE REGEX "/test_stack_repair\\.c$")
endif()

foreach(test ${tests})
  get_filename_component(name ${test} NAME_WE)
  string(REGEX REPLACE "^test_" "unit_" name ${name})
  add_executable(${name} ${test})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE unit_support)
  add_dependencies(unit_tests ${name})
  add_test(NAME ${name} COMMAND ${name})
endforeach()

if(TARGET unit_stack_repair)
  add_library(unit_recorder STATIC $<TARGET_OBJECTS:runtime-objects>)
  target_link_libraries(unit_stack_repair PRIVATE unit_recorder session)
endif()
