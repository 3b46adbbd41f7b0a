# Links FILE into TARGET as the C string `embedded_NAME`; page.html becomes embedded_page_html.
function(ctrace_embed target file)
  get_filename_component(name ${file} NAME)
  ctrace_embed_joined(${target} ${name} ${file})
endfunction()

# The same for the files that follow NAME, one after another.
function(ctrace_embed_joined target name)
  string(MAKE_C_IDENTIFIER embedded_${name} symbol)
  set(paths "")
  set(includes "")
  foreach(file ${ARGN})
    get_filename_component(path ${file} ABSOLUTE)
    list(APPEND paths ${path})
    string(APPEND includes "\t.incbin \"${path}\"\n")
  endforeach()
  # The linker marks a file for shadow stacks only if every object in it is marked.
  set(shadow_stack_mark "")
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    set(shadow_stack_mark ".section .note.gnu.property, \"a\"
.balign 8
.long 4, 16, 5
.string \"GNU\"
.long 0xc0000002, 4, 2, 0")
  endif()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${target}.embedded/${symbol}.s)
  file(CONFIGURE OUTPUT ${source} CONTENT "\
	.section .rodata.${symbol}, \"a\"
	.globl ${symbol}
	.hidden ${symbol}
${symbol}:
${includes}	.byte 0
${shadow_stack_mark}
	.section .note.GNU-stack, \"\", @progbits
")
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${paths}")
  target_sources(${target} PRIVATE ${source})
endfunction()
