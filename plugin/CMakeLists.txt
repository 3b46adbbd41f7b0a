# GCC has no stable ABI, so the passes are built once for each compiler, as
# ctrace-gcc-VERSION-TARGET.so. Users name ctrace.so, which loads the right one.
set(CTRACE_GCC ${CMAKE_C_COMPILER} CACHE STRING "The GCC to build the plugin for")
set(CTRACE_COMPILERS "" CACHE STRING
    "More GCCs to build the plugin for, as in gcc-11;aarch64-linux-gnu-gcc;/opt/gcc/bin/gcc")

include(${PROJECT_SOURCE_DIR}/cmake/gcc_query.cmake)

file(GLOB parser_sources CONFIGURE_DEPENDS annotations/*.c values/*.c)
add_library(plugin-parsers STATIC ${parser_sources})
target_link_libraries(plugin-parsers PUBLIC common)

# The modules' constructor is written in C, and reaches users' files as assembly.
function(ctrace_embed_module_start target compiler processor)
  set(start ${PROJECT_SOURCE_DIR}/runtime/module/start.c)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${target}.embedded/module_start.s)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${target}.embedded)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${compiler} -S -Os -fPIC -D_GNU_SOURCE $<$<BOOL:${probe_definition}>:-D${probe_definition}>
            -I${PROJECT_SOURCE_DIR}
            -Wall -Wextra $<$<BOOL:${CTRACE_WERROR}>:-Werror> -ffreestanding -fno-common
            -ffunction-sections -fdata-sections -fno-merge-constants -fno-stack-protector
            -fno-asynchronous-unwind-tables -fno-unwind-tables -fno-reorder-functions
            -fno-section-anchors
            $<$<STREQUAL:${processor},x86_64>:-fcf-protection=branch>
            $<$<STREQUAL:${processor},x86_64>:-mgeneral-regs-only>
            -MD -MF ${output}.d -MT ${output} ${start} -o ${output}.plain
    COMMAND ${CMAKE_COMMAND} -DINPUT=${output}.plain -DOUTPUT=${output}
            -P ${PROJECT_SOURCE_DIR}/cmake/module_start.cmake
    DEPENDS ${start} ../cmake/module_start.cmake
    DEPFILE ${output}.d
    COMMAND_EXPAND_LISTS VERBATIM)
  set_source_files_properties(${output} PROPERTIES HEADER_FILE_ONLY ON)
  target_sources(${target} PRIVATE ${output})
  ctrace_embed(${target} ${output})
endfunction()

# The host's C++ compiler builds them all, each against the headers of the GCC that it serves.
function(ctrace_add_passes target compiler processor plugin_dir)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  ctrace_choose_probe(${processor})
  list(FILTER sources EXCLUDE REGEX ${other_probes_files})
  add_library(${target} MODULE ${sources})
  set_target_properties(${target} PROPERTIES PREFIX "")
  ctrace_embed_module_start(${target} ${compiler} ${processor})
  target_compile_definitions(${target} PRIVATE $<UPPER_CASE:CTRACE_PROBE_${probe}>)
  target_include_directories(${target} SYSTEM PRIVATE ${plugin_dir}/include)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti -fno-exceptions>)
  target_precompile_headers(${target} PRIVATE
                            $<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_SOURCE_DIR}/base/gcc_api.h>)
  target_link_libraries(${target} PRIVATE plugin-parsers)
  install(TARGETS ${target} DESTINATION ${CTRACE_LIBRARY_DIR})
endfunction()

set(targets "")
set(table "")
set(plugin_dirs "")
set(processors "")
# In GCC's words, which are not always CMake's: powerpc64le is its ppc64le.
ctrace_ask_gcc(own_machine ${CMAKE_C_COMPILER} -dumpmachine)
string(REGEX MATCH "^[^-]+" own_processor ${own_machine})

foreach(compiler ${CTRACE_GCC} ${CTRACE_COMPILERS})
  ctrace_query_gcc(${compiler})
  set(target ctrace-gcc-${gcc_version}-${gcc_machine})
  if(TARGET ${target})
    continue()
  endif()
  ctrace_add_passes(${target} ${compiler} ${gcc_processor} ${gcc_plugin_dir})
  if(gcc_processor STREQUAL own_processor)
    target_compile_definitions(${target} PRIVATE CTRACE_RUNTIME_FOLDER="")
  else()
    target_compile_definitions(${target} PRIVATE CTRACE_RUNTIME_FOLDER="${gcc_machine}/")
    ctrace_add_cross_runtime(${compiler} ${gcc_machine} ${gcc_processor})
  endif()
  # Linters go through a file once for each of its commands.
  if(gcc_processor IN_LIST processors)
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
  list(APPEND processors ${gcc_processor})
  list(APPEND targets ${target})
  list(APPEND plugin_dirs ${gcc_plugin_dir})
  string(REGEX REPLACE "[\"\\]" "\\\\\\0" driver ${compiler})
  string(APPEND table "{ \"${gcc_version}\", \"${gcc_date}\", \"${gcc_target}\", "
                      "\"${target}.so\", \"${driver}\" },\n")
endforeach()
set(CTRACE_GCC_PLUGIN_DIRS ${plugin_dirs} PARENT_SCOPE)

add_library(plugin MODULE loader/loader.c)
set_target_properties(plugin PROPERTIES PREFIX "" OUTPUT_NAME ctrace)
file(CONFIGURE OUTPUT builds.inc CONTENT "${table}")
target_include_directories(plugin PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(plugin PRIVATE ${CMAKE_DL_LIBS})

# ccache and build systems watch only the file that -fplugin names, so it changes with the passes.
set(digests ${CMAKE_CURRENT_BINARY_DIR}/digests.txt)
list(TRANSFORM targets APPEND .so OUTPUT_VARIABLE files)
add_custom_command(OUTPUT ${digests} COMMAND ${CMAKE_COMMAND} -E sha256sum ${files} > ${digests}
                   DEPENDS ${targets} WORKING_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY} VERBATIM)
target_sources(plugin PRIVATE ${digests})
ctrace_embed(plugin ${digests})
