# Links FILE into TARGET as the C string `embedded_NAME`; page.js becomes embedded_page_js.
function(ctrace_embed target file)
  get_filename_component(path ${file} ABSOLUTE)
  get_filename_component(name ${file} NAME)
  string(MAKE_C_IDENTIFIER embedded_${name} symbol)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${target}.embedded/${symbol}.s)
  file(CONFIGURE OUTPUT ${source} CONTENT "\
	.section .rodata.${symbol}, \"a\"
	.globl ${symbol}
	.hidden ${symbol}
${symbol}:
	.incbin \"${path}\"
	.byte 0
	.section .note.GNU-stack, \"\", @progbits
")
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${path})
  target_sources(${target} PRIVATE ${source})
endfunction()
