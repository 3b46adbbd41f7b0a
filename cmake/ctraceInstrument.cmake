# ctrace_instrument([TARGET] target... [ARGUMENTS argument...])
#
# Compiles the targets' own C, C++ and Fortran files with probes. An argument is the plugin's,
# without -fplugin-arg-ctrace-.
function(ctrace_instrument)
  cmake_parse_arguments(PARSE_ARGV 0 given "" "" "TARGET;ARGUMENTS")
  set(targets ${given_UNPARSED_ARGUMENTS} ${given_TARGET})
  if(NOT DEFINED targets)
    message(FATAL_ERROR "ctrace_instrument() needs a target.")
  endif()
  foreach(language C CXX Fortran)
    if(CMAKE_${language}_COMPILER_ID AND NOT CMAKE_${language}_COMPILER_ID STREQUAL "GNU")
      message(FATAL_ERROR "ctrace_instrument() needs GCC, but the ${language} compiler is "
                          "${CMAKE_${language}_COMPILER_ID}. Set CMAKE_${language}_COMPILER.")
    endif()
  endforeach()

  get_target_property(plugin ctrace::plugin IMPORTED_LOCATION)
  get_target_property(headers ctrace::header INTERFACE_INCLUDE_DIRECTORIES)
  list(TRANSFORM given_ARGUMENTS PREPEND -fplugin-arg-ctrace-)
  set(options "-fplugin=${plugin}" ${given_ARGUMENTS})
  list(TRANSFORM options REPLACE ">" "$<ANGLE-R>")
  list(TRANSFORM options PREPEND "$<$<COMPILE_LANGUAGE:C,CXX,Fortran>:")
  list(TRANSFORM options APPEND ">")

  # The digest on the command line rebuilds every kind of object when the plugin changes. An
  # installed file keeps the time at which it was built, so only its folder's time shows it to be new.
  file(SHA1 "${plugin}" digest)
  get_filename_component(folder "${plugin}" DIRECTORY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${plugin}" "${folder}")

  foreach(target IN LISTS targets)
    if(NOT TARGET ${target})
      message(FATAL_ERROR "ctrace_instrument(): '${target}' is no target. The plugin's arguments "
                          "go after the word ARGUMENTS.")
    endif()
    get_target_property(aliased ${target} ALIASED_TARGET)
    if(aliased)
      set(target ${aliased})
    endif()
    target_compile_options(${target} PRIVATE ${options})
    target_compile_definitions(${target} PRIVATE CTRACE_PLUGIN_DIGEST=${digest})
    target_include_directories(${target} PRIVATE "${headers}")
  endforeach()
endfunction()
