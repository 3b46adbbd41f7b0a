# Each fuzz_NAME.c is a libFuzzer program. It is linked with the converters, with the unit tests'
# support files, and with the files that its comment "Sources: FILE..." names.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz_*.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${fuzzers})
add_custom_target(fuzzers)

foreach(fuzzer ${fuzzers})
  get_filename_component(name ${fuzzer} NAME_WE)
  file(READ ${fuzzer} text)
  string(REGEX MATCH "Sources:([ \n*]+[a-z0-9_/]+\\.c)+" comment "${text}")
  string(REGEX MATCHALL "[a-z0-9_/]+\\.c" sources "${comment}")
  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/)
  add_executable(${name} ${fuzzer} ${sources})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${name} PRIVATE unit_support)
  add_dependencies(fuzzers ${name})
endforeach()
