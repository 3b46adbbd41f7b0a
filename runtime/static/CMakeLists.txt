add_library(static-loader OBJECT loader.c)
add_library(static-end OBJECT end.c)

# One object whose only global names are the shared library's, so that none can clash with a
# program's own. Our loader comes first, and so keeps the one in `session` out.
set(parts $<TARGET_OBJECTS:static-loader> $<TARGET_OBJECTS:runtime-objects>
          $<TARGET_OBJECTS:runtime-start> $<TARGET_OBJECTS:api>
          $<TARGET_FILE:session> $<TARGET_FILE:model> $<TARGET_FILE:common>
          $<TARGET_OBJECTS:static-end>)
add_custom_command(OUTPUT ctrace.o
                   COMMAND ${CMAKE_LINKER} -r --force-group-allocation ${parts} -o ctrace.o
                   COMMAND ${CMAKE_OBJCOPY} --localize-hidden ctrace.o
                   DEPENDS static-loader static-end runtime-objects runtime-start api session model
                           common ${parts}
                   COMMAND_EXPAND_LISTS VERBATIM)
add_library(ctrace-static STATIC ${CMAKE_CURRENT_BINARY_DIR}/ctrace.o)
set_target_properties(ctrace-static PROPERTIES LINKER_LANGUAGE C
                                               ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

set(script ${PROJECT_BINARY_DIR}/libctrace.a)
configure_file(libctrace.ld ${script} COPYONLY)

install(TARGETS ctrace-static DESTINATION ${CTRACE_LIBRARY_DIR})
install(FILES ${script} DESTINATION ${CTRACE_LIBRARY_DIR})
