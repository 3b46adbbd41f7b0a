find_package(Python3 REQUIRED COMPONENTS Interpreter)

option(CTRACE_FUZZERS "Build the fuzzers, which need the flags of scripts/build-sanitized" OFF)

add_subdirectory(unit)
if(CTRACE_FUZZERS)
  add_subdirectory(fuzz)
endif()

# Each e2e/SUBJECT/test_NAME.py is one CTest test, NAME.
file(GLOB scripts CONFIGURE_DEPENDS e2e/*/test_*.py)
foreach(script ${scripts})
  get_filename_component(module ${script} NAME_WE)
  cmake_path(GET script PARENT_PATH folder)
  cmake_path(GET folder FILENAME subject)
  string(REGEX REPLACE "^test_" "" name ${module})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest -v ${subject}.${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
  set_tests_properties(${name} PROPERTIES
                       ENVIRONMENT CTRACE_BUILD=${PROJECT_BINARY_DIR} TIMEOUT 900)
endforeach()

# GCC 11 repeats the tests that depend most on the compiler. scripts/compilers runs more.
if(gcc-11 IN_LIST CTRACE_COMPILERS)
  add_test(NAME gcc_11 WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e
           COMMAND Python3::Interpreter -B -m unittest plugin.test_plugin plugin.test_annotations
                   plugin.test_fortran runtime.test_cases.Cases.test_every_case_in_every_build)
  set(cases "abi_conventions coroutines cxx_names exception_unwind ifunc_clones longjmp_frames \
nested_functions openmp registers_across_inlined tail_calls tail_thunks")
  set_tests_properties(gcc_11 PROPERTIES TIMEOUT 900 ENVIRONMENT
    "CTRACE_BUILD=${PROJECT_BINARY_DIR};CTRACE_TEST_GCC=gcc-11;CTRACE_TEST_CASES=${cases}")
endif()
