include(ExternalProject)

# Describes the probe that PROCESSOR gets, in these variables:
#   probe                x86_64 or portable
#   probe_definition     what the preprocessor needs to know of that, if anything
#   other_probes_files   matches the source files to leave out
function(ctrace_choose_probe processor)
  if(processor STREQUAL x86_64 AND NOT CTRACE_PORTABLE)
    set(probe x86_64 PARENT_SCOPE)
    set(probe_definition "" PARENT_SCOPE)
    set(other_probes_files "_portable\\.cc?$" PARENT_SCOPE)
  else()
    set(probe portable PARENT_SCOPE)
    set(probe_definition CTRACE_PORTABLE PARENT_SCOPE)
    set(other_probes_files "_x86_64\\.cc?$" PARENT_SCOPE)
  endif()
endfunction()

# Builds the runtime with a cross COMPILER, into a folder named MACHINE beside the plugin.
function(ctrace_add_cross_runtime compiler machine processor)
  if(TARGET runtime-${machine})
    return()
  endif()
  execute_process(COMMAND ${compiler} -dM -E -xc /dev/null OUTPUT_VARIABLE macros)
  if(NOT macros MATCHES "__SIZEOF_POINTER__ 8" OR NOT macros MATCHES "__linux__"
     OR NOT macros MATCHES "__BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__")
    message(FATAL_ERROR "ctrace needs Linux on a little-endian processor with 64-bit pointers, "
                        "and '${compiler}' compiles for ${machine}.")
  endif()
  set(folder ${PROJECT_BINARY_DIR}/${machine})
  ExternalProject_Add(runtime-${machine}
    SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${folder} BUILD_ALWAYS ON INSTALL_COMMAND ""
    CMAKE_ARGS -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=${processor}
               -DCMAKE_C_COMPILER=${compiler} -DCMAKE_C_FLAGS= -DCMAKE_BUILD_TYPE=RelWithDebInfo
               -DCTRACE_WERROR=${CTRACE_WERROR}
               -DCTRACE_LIBRARY_DIR=${CTRACE_LIBRARY_DIR}/${machine})
  install(SCRIPT ${folder}/cmake_install.cmake)
endfunction()
