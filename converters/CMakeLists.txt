ctrace_require(glib glib-2.0 libglib2.0-dev)
ctrace_require(zlib zlib zlib1g-dev)
ctrace_require(babeltrace babeltrace2 libbabeltrace2-dev)

file(GLOB converter_sources CONFIGURE_DEPENDS *.c readers/*.c writers/*.c)
add_library(converters STATIC ${converter_sources})
target_link_libraries(converters PUBLIC core PkgConfig::glib PkgConfig::zlib PkgConfig::babeltrace)

file(GLOB assets CONFIGURE_DEPENDS assets/*.js assets/*.css assets/*.html)
foreach(asset ${assets})
  ctrace_embed(converters ${asset})
endforeach()

add_subdirectory(babeltrace)
