# The plugin, the runtime and their helpers find each other by lying in one folder.
install(TARGETS ctrace RUNTIME)
install(TARGETS plugin runtime ctrace-lttng ctrace-forwarder DESTINATION ${CTRACE_LIBRARY_DIR})
install(FILES runtime/include/ctrace.h TYPE INCLUDE)

# A system install also links the plugin into the two places where GCC looks for it by a short
# name: its own plugin folder for `ctrace`, and the loader's path for `ctrace.so`.
install(CODE "
  set(library_dir ${CTRACE_LIBRARY_DIR})
  set(plugin_dirs ${CTRACE_GCC_PLUGIN_DIRS} /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
  include(${CMAKE_CURRENT_LIST_DIR}/install_links.cmake)")
