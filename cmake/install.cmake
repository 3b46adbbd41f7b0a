foreach(kind BINDIR INCLUDEDIR)
  if(IS_ABSOLUTE ${CMAKE_INSTALL_${kind}})
    message(FATAL_ERROR "CMAKE_INSTALL_${kind} must be relative to the prefix, since the parts of "
                        "ctrace find each other by relative paths.")
  endif()
endforeach()

# The plugin, the runtime and their helpers find each other by lying in one folder.
install(TARGETS ctrace RUNTIME)
install(TARGETS plugin ctrace-lttng ctrace-lttng-query DESTINATION ${CTRACE_LIBRARY_DIR})
install(FILES runtime/include/ctrace.h TYPE INCLUDE)
install(FILES completion/ctrace DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES README.md CHANGELOG.md TYPE DOC)
file(GLOB pages CONFIGURE_DEPENDS docs/*)
install(FILES ${pages} DESTINATION ${CMAKE_INSTALL_DOCDIR}/docs)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DOCDIR})
# The tutorial links to it.
install(FILES tests/workloads/server.c DESTINATION ${CMAKE_INSTALL_DOCDIR}/tests/workloads)

# The pkg-config file and the CMake package, for the build folder and for an installation. Each
# gets the way from itself to the prefix, and from there to the rest.
function(ctrace_describe folder pkgconfig_to_prefix cmake_to_prefix commands libraries headers)
  configure_file(cmake/ctrace.pc.in ${folder}/ctrace.pc @ONLY)
  configure_file(cmake/ctraceConfig.cmake.in ${folder}/ctraceConfig.cmake @ONLY)
  configure_file(cmake/ctraceInstrument.cmake ${folder} COPYONLY)
  write_basic_package_version_file(${folder}/ctraceConfigVersion.cmake
                                   COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
endfunction()

include(CMakePackageConfigHelpers)
set(described ${PROJECT_BINARY_DIR}/to-install)
ctrace_describe(${PROJECT_BINARY_DIR} . . . . include)
ctrace_describe(${described} ../.. ../../..
                ${CMAKE_INSTALL_BINDIR} ${CTRACE_LIBRARY_DIR} ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ${described}/ctrace.pc DESTINATION lib/pkgconfig)
install(FILES ${described}/ctraceConfig.cmake ${described}/ctraceConfigVersion.cmake
              ${described}/ctraceInstrument.cmake DESTINATION lib/cmake/ctrace)

if(CMAKE_LIBRARY_ARCHITECTURE)
  set(loader_dir /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
else()
  set(loader_dir /usr/${CMAKE_INSTALL_LIBDIR})
endif()
install(CODE "
  set(library_dir ${CTRACE_LIBRARY_DIR})
  set(loader_dir ${loader_dir})
  set(gcc_plugin_dirs \"${CTRACE_GCC_PLUGIN_DIRS}\")
  set(babeltrace_dir ${CTRACE_BABELTRACE_DIR})
  set(babeltrace_own_dir \"${babeltrace_LIBDIR}/babeltrace2/plugins\")
  include(\"${CMAKE_CURRENT_LIST_DIR}/install_system.cmake\")")
