find_program(CTRACE_SCDOC scdoc)
if(NOT CTRACE_SCDOC)
  ctrace_report_missing(SEND_ERROR "scdoc, which -DCTRACE_MANUAL=OFF does without," scdoc)
endif()

# Each NAME.SECTION.scd is a page. `man -M build/man ctrace` reads them where they lie.
set(script ${PROJECT_SOURCE_DIR}/cmake/man_page.cmake)
file(GLOB sources CONFIGURE_DEPENDS *.scd)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WLE)
  string(REGEX REPLACE ".*\\." man section ${name})
  set(page ${CMAKE_CURRENT_BINARY_DIR}/${section}/${name})
  add_custom_command(OUTPUT ${page}
                     COMMAND ${CMAKE_COMMAND} -DSCDOC=${CTRACE_SCDOC} -DVERSION=${PROJECT_VERSION}
                             -DINPUT=${source} -DOUTPUT=${page} -P ${script}
                     DEPENDS ${source} reading-options.inc ${script} VERBATIM)
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/${section})
  list(APPEND pages ${page})
endforeach()
add_custom_target(manual ALL DEPENDS ${pages})
