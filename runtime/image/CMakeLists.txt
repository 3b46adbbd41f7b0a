# The recorder alone, with no reference to any library, as `ctrace record -p` puts it into a process.
add_library(image MODULE entry.c imports.c $<TARGET_OBJECTS:runtime-objects>)
set_target_properties(image PROPERTIES OUTPUT_NAME ctrace-attach PREFIX "")
target_compile_options(image PRIVATE ${probe_safe} -fno-builtin)
target_link_libraries(image PRIVATE session gcc)
target_link_options(image PRIVATE -nostdlib
                    LINKER:-z,defs,-z,separate-code,-Bsymbolic,--entry=image_entry)
install(TARGETS image DESTINATION ${CTRACE_LIBRARY_DIR})
