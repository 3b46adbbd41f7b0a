# Links FILE into TARGET as the C string `embedded_NAME`; page.js becomes embedded_page_js.
function(ctrace_embed target file)
  get_filename_component(path ${file} ABSOLUTE)
  get_filename_component(name ${file} NAME)
  string(MAKE_C_IDENTIFIER embedded_${name} symbol)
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
	.incbin \"${path}\"
	.byte 0
${shadow_stack_mark}
	.section .note.GNU-stack, \"\", @progbits
")
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${path})
  target_sources(${target} PRIVATE ${source})
endfunction()
