# Finds a pkg-config module as the target PkgConfig::NAME, or names the package that has it.
function(ctrace_require name module debian_package)
  pkg_check_modules(${name} QUIET IMPORTED_TARGET GLOBAL ${module})
  if(NOT ${name}_FOUND)
    message(FATAL_ERROR "${module} is missing. On Debian: apt-get install ${debian_package}")
  endif()
endfunction()
