# `cpack` in the build folder makes a Debian package.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The ctrace authors" CACHE STRING "The Debian package's maintainer")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
# As a system install under DESTDIR, so that it has its links.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/package_tidy.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "\
ctrace records every function call, with its file, line and caption, as CTF
files or LTTng events. It turns them into gprof's tables, flame graphs and
timelines.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "lttng-tools")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++, babeltrace2, bash-completion")

# The plugin loads into this release of GCC alone.
string(REGEX MATCH "^([0-9]+)\\.([0-9]+)" release ${CMAKE_C_COMPILER_VERSION})
math(EXPR next_minor "${CMAKE_MATCH_2} + 1")
set(gcc gcc-${CMAKE_MATCH_1})
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "gcc, ${gcc} (>= ${release}), ${gcc} (<< ${CMAKE_MATCH_1}.${next_minor}), libc6-dev")

file(CONFIGURE OUTPUT to-install/triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/to-install/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

include(CPack)
