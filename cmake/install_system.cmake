# Runs at install time, when the prefix is final. A system install also puts ctrace where GCC, the
# linker, the loader and Babeltrace look for it. Any other prefix stays self-contained.
cmake_path(SET prefix NORMALIZE "${CMAKE_INSTALL_PREFIX}/")
if(NOT prefix MATCHES "^/usr/(local/)?$")
  return()
endif()
set(libraries ${prefix}${library_dir})

macro(ctrace_make_room folder name)
  set(staged "$ENV{DESTDIR}${folder}/${name}")
  message(STATUS "Installing: ${staged}")
  file(MAKE_DIRECTORY "$ENV{DESTDIR}${folder}")
  file(REMOVE "${staged}")
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES ${folder}/${name})
endmacro()

macro(ctrace_link folder name)
  ctrace_make_room(${folder} ${name})
  file(RELATIVE_PATH target ${folder} ${libraries}/${name})
  file(CREATE_LINK ${target} "${staged}" SYMBOLIC)
endmacro()

# -fplugin=ctrace looks in GCC's plugin folder, and -fplugin=ctrace.so in the loader's.
foreach(folder ${gcc_plugin_dirs} ${loader_dir})
  ctrace_link(${folder} ctrace.so)
endforeach()
foreach(name libctrace.so libctrace.so.1 libctrace-memory.so.1)
  ctrace_link(${loader_dir} ${name})
endforeach()

# These are linker scripts, which find their parts beside themselves but not beside a link. The
# parts must stay away from ldconfig: it would take the watcher's stub for the watcher.
foreach(name libctrace-memory.so libctrace.a)
  ctrace_make_room(${loader_dir} ${name})
  file(WRITE "${staged}" "/* GNU ld script */\nINPUT(${libraries}/${name})\n")
  file(CHMOD "${staged}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
endforeach()

# Babeltrace follows no link.
if(NOT babeltrace_own_dir STREQUAL ${prefix}${babeltrace_dir})
  file(INSTALL "$ENV{DESTDIR}${prefix}${babeltrace_dir}/babeltrace-plugin-ctrace.so"
       DESTINATION ${babeltrace_own_dir})
endif()
