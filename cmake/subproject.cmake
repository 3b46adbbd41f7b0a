# Under FetchContent or add_subdirectory(). ctrace is a tool of the build machine, so it gets a
# build of its own: the parent's flags would break the plugin, and our targets are not the parent's.
set(build ${CMAKE_CURRENT_BINARY_DIR}/tool)
set(log ${CMAKE_CURRENT_BINARY_DIR}/tool.log)

function(_ctrace_run_cmake)
  set(parents_variables CFLAGS CXXFLAGS ASMFLAGS LDFLAGS ASM MAKEFLAGS CMAKE_TOOLCHAIN_FILE
                        PKG_CONFIG_LIBDIR PKG_CONFIG_SYSROOT_DIR)
  list(TRANSFORM parents_variables PREPEND --unset=)
  cmake_parse_arguments(PARSE_ARGV 0 given "" "" "")
  execute_process(COMMAND ${CMAKE_COMMAND} -E env ${parents_variables}
                          ${CMAKE_COMMAND} ${given_UNPARSED_ARGUMENTS}
                  OUTPUT_FILE ${log} ERROR_VARIABLE errors RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "ctrace could not be built. The rest of the output is in ${log}.\n${errors}")
  endif()
endfunction()

set(compilers "")
foreach(language C CXX Fortran)
  if(CMAKE_${language}_COMPILER_ID STREQUAL "GNU")
    list(APPEND compilers ${CMAKE_${language}_COMPILER})
  endif()
endforeach()
string(REPLACE " Multi-Config" "" generator ${CMAKE_GENERATOR})
if(DEFINED ENV{CMAKE_BUILD_PARALLEL_LEVEL})
  set(jobs $ENV{CMAKE_BUILD_PARALLEL_LEVEL})
else()
  cmake_host_system_information(RESULT jobs QUERY NUMBER_OF_LOGICAL_CORES)
endif()

message(STATUS "Building ctrace in ${build}")
_ctrace_run_cmake(-S ${CMAKE_CURRENT_SOURCE_DIR} -B ${build} -G ${generator}
                  -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} -DCMAKE_BUILD_TYPE=Release
                  -DCMAKE_C_COMPILER=gcc -DCMAKE_CXX_COMPILER=g++ -DCTRACE_MANUAL=OFF
                  "-DCTRACE_COMPILERS=${compilers}" ${CTRACE_CMAKE_ARGUMENTS})
_ctrace_run_cmake(--build ${build} --parallel ${jobs})

file(GLOB_RECURSE sources cli/* common/* converters/* helpers/* plugin/* runtime/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
include(${build}/ctraceConfig.cmake)
