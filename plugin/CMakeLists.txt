execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=plugin
                OUTPUT_VARIABLE gcc_plugin_dir OUTPUT_STRIP_TRAILING_WHITESPACE)
set(CTRACE_GCC_PLUGIN_DIR ${gcc_plugin_dir} PARENT_SCOPE)
if(NOT EXISTS ${gcc_plugin_dir}/include/gcc-plugin.h)
  string(REGEX MATCH "^[0-9]+" major ${CMAKE_C_COMPILER_VERSION})
  message(FATAL_ERROR "GCC's plugin headers are missing. On Debian: "
                      "apt-get install gcc-${major}-plugin-dev")
endif()

# The modules' constructor is written in C, and reaches users' files as assembly.
set(start ${PROJECT_SOURCE_DIR}/runtime/module/start.c)
add_custom_command(
  OUTPUT module_start.s
  COMMAND ${CMAKE_C_COMPILER} -S -Os -fPIC -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}
          -Wall -Wextra $<$<BOOL:${CTRACE_WERROR}>:-Werror> -ffreestanding -fno-common
          -ffunction-sections -fdata-sections -fno-merge-constants -fno-stack-protector
          -fno-asynchronous-unwind-tables -fno-reorder-functions -fcf-protection=branch
          ${start} -o module_start.plain.s
  COMMAND ${CMAKE_COMMAND} -DINPUT=module_start.plain.s -DOUTPUT=module_start.s
          -P ${PROJECT_SOURCE_DIR}/cmake/module_start.cmake
  DEPENDS ${start} ../runtime/probe_abi.h ../runtime/kernel.h ../cmake/module_start.cmake
  COMMAND_EXPAND_LISTS VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS *.cc *.c)
add_library(plugin MODULE ${sources} ${CMAKE_CURRENT_BINARY_DIR}/module_start.s)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/module_start.s
                            PROPERTIES HEADER_FILE_ONLY ON)
ctrace_embed(plugin ${CMAKE_CURRENT_BINARY_DIR}/module_start.s)
set_target_properties(plugin PROPERTIES PREFIX "" OUTPUT_NAME ctrace)
target_include_directories(plugin SYSTEM PRIVATE ${gcc_plugin_dir}/include)
target_compile_options(plugin PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti -fno-exceptions>)
target_link_libraries(plugin PRIVATE core)
