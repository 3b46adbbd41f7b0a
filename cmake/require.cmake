# Finds what the build needs, or names the package that has it.
function(ctrace_report_missing severity what debian_package)
  message(${severity} "${what} is missing. On Debian: apt-get install ${debian_package}")
endfunction()

# Makes a pkg-config module the target PkgConfig::NAME. One run reports all that are missing.
function(ctrace_require name module debian_package)
  pkg_check_modules(${name} QUIET IMPORTED_TARGET GLOBAL ${module})
  if(NOT ${name}_FOUND)
    ctrace_report_missing(SEND_ERROR ${module} ${debian_package})
  endif()
endfunction()

include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
  unset(CMAKE_CXX_COMPILER CACHE)
  ctrace_report_missing(FATAL_ERROR "A C++ compiler" g++)
endif()
enable_language(CXX)

find_package(PkgConfig QUIET)
if(NOT PKG_CONFIG_FOUND)
  ctrace_report_missing(FATAL_ERROR pkg-config pkg-config)
endif()
