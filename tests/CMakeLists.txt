find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_subdirectory(unit)

# Each e2e/test_NAME.py is one CTest test, NAME.
file(GLOB scripts CONFIGURE_DEPENDS e2e/test_*.py)
foreach(script ${scripts})
  get_filename_component(module ${script} NAME_WE)
  string(REGEX REPLACE "^test_" "" name ${module})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest -v ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
  set_tests_properties(${name} PROPERTIES
                       ENVIRONMENT CTRACE_BUILD=${PROJECT_BINARY_DIR} TIMEOUT 900)
endforeach()
