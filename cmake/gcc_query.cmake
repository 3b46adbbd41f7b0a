function(ctrace_ask_gcc result compiler option)
  execute_process(COMMAND ${compiler} ${option} RESULT_VARIABLE status
                  OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "The plugin cannot be built for '${compiler}', which is not a GCC that "
                        "runs here. '${compiler} ${option}' gave: ${status}")
  endif()
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

# Describes COMPILER in these variables:
#   gcc_version, gcc_date   12.2.0, 20220819
#   gcc_machine             aarch64-linux-gnu
#   gcc_processor           aarch64
#   gcc_target              the --target that it was configured with, which may be none
#   gcc_plugin_dir          where its plugins and their headers lie
function(ctrace_query_gcc compiler)
  ctrace_ask_gcc(version ${compiler} -dumpfullversion)
  ctrace_ask_gcc(machine ${compiler} -dumpmachine)
  ctrace_ask_gcc(plugin_dir ${compiler} -print-file-name=plugin)
  string(REGEX MATCH "^[0-9]+" major ${version})
  string(REGEX MATCH "^[^-]+" processor ${machine})
  if(major LESS 11)
    message(FATAL_ERROR "The plugin needs GCC 11 or later, and '${compiler}' is ${version}.")
  endif()

  set(stamp ${plugin_dir}/include/plugin-version.h)
  if(NOT EXISTS ${stamp})
    set(package gcc-${major}-plugin-dev)
    if(NOT processor STREQUAL own_processor)
      string(APPEND package -${machine})
    endif()
    message(FATAL_ERROR "The plugin headers of '${compiler}' are missing. On Debian: "
                        "apt-get install ${package}")
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${stamp})

  file(READ ${stamp} text)
  string(REGEX MATCH "datestamp\\[\\] = \"([0-9]*)\"" found "${text}")
  set(gcc_date "${CMAKE_MATCH_1}" PARENT_SCOPE)
  file(READ ${plugin_dir}/include/configargs.h text)
  string(REGEX MATCH " --target=([^ \"]*)" found "${text}")
  set(gcc_target "${CMAKE_MATCH_1}" PARENT_SCOPE)

  cmake_path(NORMAL_PATH plugin_dir)
  foreach(name version machine processor plugin_dir)
    set(gcc_${name} ${${name}} PARENT_SCOPE)
  endforeach()
endfunction()
