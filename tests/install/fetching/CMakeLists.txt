# A project that fetches ctrace, with settings and names that would clash with ctrace's own.
cmake_minimum_required(VERSION 3.20)
project(fetching VERSION 7.7 LANGUAGES C)

set(CMAKE_C_STANDARD 99)
add_compile_options(-fsanitize=address -Werror)
add_link_options(-fsanitize=address)
foreach(name core runtime plugin api ctrace package manual)
  add_custom_target(${name})
endforeach()

# All variables, cache entries and languages, but for those of FetchContent.
function(describe_settings result)
  get_cmake_property(names VARIABLES)
  get_property(text GLOBAL PROPERTY ENABLED_LANGUAGES)
  list(REMOVE_DUPLICATES names)
  list(FILTER names EXCLUDE REGEX "^(__cmake_|FETCHCONTENT_|GIT_EXECUTABLE|ARG[CNV]|(result|before)$)")
  list(FILTER names EXCLUDE REGEX "^ctrace_(POPULATED|SOURCE_DIR|BINARY_DIR)$")
  foreach(name ${names})
    list(APPEND text "${name}=${${name}}")
  endforeach()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

include(FetchContent)
FetchContent_Declare(ctrace GIT_REPOSITORY ${URL} GIT_TAG ${TAG})
describe_settings(before)
FetchContent_MakeAvailable(ctrace)
describe_settings(after)
if(NOT before STREQUAL after)
  list(REMOVE_ITEM after ${before})
  message(FATAL_ERROR "ctrace changed the project's settings: ${after}")
endif()

add_executable(shop ${ctrace_SOURCE_DIR}/examples/shop.c)
ctrace_instrument(shop)
install(TARGETS shop)
add_custom_target(trace COMMAND ctrace::command record $<TARGET_FILE:shop>
                        COMMAND ctrace::command flame -o shop.svg VERBATIM)
