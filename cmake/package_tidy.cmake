# Runs on the staged files before they are packed.
set(usr ${CPACK_TEMPORARY_DIRECTORY}/usr)

# Babeltrace's own folder has a copy.
file(REMOVE_RECURSE ${usr}/lib/babeltrace2)

# Another processor's runtime would make the package depend on that processor's C library.
file(GLOB cross_runtimes ${usr}/lib/ctrace/*/libctrace.so.1)
foreach(runtime ${cross_runtimes})
  get_filename_component(folder ${runtime} DIRECTORY)
  file(REMOVE_RECURSE ${folder})
endforeach()

file(GLOB pages ${usr}/share/man/man?/*)
if(pages)
  execute_process(COMMAND gzip -9 --no-name ${pages} COMMAND_ERROR_IS_FATAL ANY)
endif()

# Folders were made under the builder's umask.
execute_process(COMMAND chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)
