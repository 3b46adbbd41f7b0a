cmake_minimum_required(VERSION 3.20)

if(NOT CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  include(cmake/subproject.cmake)
  return()
endif()

project(ctrace VERSION 0.2.0 LANGUAGES C ASM
        DESCRIPTION "structured tracing of C and C++ programs, through a GCC plugin")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

option(CTRACE_TESTS "Build the tests, which need CUnit, Jansson and libxml2" OFF)
option(CTRACE_MANUAL "Build the man pages, which need scdoc" ON)
option(CTRACE_PORTABLE "Use the portable probe on x86-64 too, to test it" OFF)
option(CTRACE_RUNTIME_ONLY "Build only what a traced program needs" ${CMAKE_CROSSCOMPILING})
option(CTRACE_WERROR "Treat compiler warnings as errors" OFF)

include(GNUInstallDirs)
include(cmake/embed.cmake)
include(cmake/processors.cmake)

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

# The command, the plugin and the libraries find each other by lying in one folder.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(NOT CTRACE_LIBRARY_DIR)
  set(CTRACE_LIBRARY_DIR lib/ctrace)
endif()
set(CTRACE_BABELTRACE_DIR ${CMAKE_INSTALL_LIBDIR}/babeltrace2/plugins)

add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${CTRACE_WERROR}>:-Werror>)
# The runtime's assembly and its static library need the objects as they were compiled.
add_compile_options(-fno-lto)
# With shadow stacks on, the loader refuses a library that is not marked for them. No hook changes
# a return address. The hooks lack endbr64, so nothing is marked for branch tracking.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options("SHELL:-fcf-protection=none -fcf-protection=return")
  string(APPEND CMAKE_SHARED_LINKER_FLAGS " -Wl,-z,shstk")
endif()
add_compile_definitions(_GNU_SOURCE CTRACE_VERSION="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR})

ctrace_choose_probe(${CMAKE_SYSTEM_PROCESSOR})
add_compile_definitions(${probe_definition})

if(NOT CTRACE_RUNTIME_ONLY)
  include(cmake/require.cmake)
endif()
add_subdirectory(common)
add_subdirectory(converters)
add_subdirectory(runtime)
add_subdirectory(helpers)
if(CTRACE_RUNTIME_ONLY)
  return()
endif()

add_subdirectory(runtime/lttng)
add_subdirectory(plugin)
add_subdirectory(cli)
if(CTRACE_MANUAL)
  add_subdirectory(man)
endif()
include(cmake/install.cmake)
include(cmake/package.cmake)

if(CTRACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
