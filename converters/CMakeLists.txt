# What the C API shares with the command. It needs libc alone.
file(GLOB model_sources CONFIGURE_DEPENDS model/*.c sharing/*.c streams/*.c summary/*.c
     tables/*.c threads/*.c writers/calls/*.c)
add_library(model STATIC ${model_sources})
target_link_libraries(model PUBLIC common)
# Its sums were just stored one by one, so loading them in pairs would stall at every record.
set_source_files_properties(sharing/sharing.c PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
if(CTRACE_RUNTIME_ONLY)
  return()
endif()

ctrace_require(glib glib-2.0 libglib2.0-dev)
ctrace_require(zlib zlib zlib1g-dev)
ctrace_require(babeltrace babeltrace2 libbabeltrace2-dev)

file(GLOB io_sources CONFIGURE_DEPENDS io/*.c)
add_library(io STATIC ${io_sources})
target_link_libraries(io PUBLIC common PkgConfig::glib PkgConfig::zlib)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS analysis/*.c names/*.c readers/*.c writers/*.c)
list(REMOVE_ITEM sources ${model_sources})
add_library(converters STATIC ${sources})
target_link_libraries(converters PUBLIC model io PkgConfig::babeltrace)
# The latest version of Babeltrace's message protocol. It reads CTF 2 only under version 1.
target_compile_definitions(converters PUBLIC
                           LATEST_MIP=$<VERSION_GREATER_EQUAL:${babeltrace_VERSION},2.1>)

set(flame writers/assets/flame)
set(shared_scripts ${flame}/common.js ${flame}/flame.js ${flame}/flame_controls.js)
file(GLOB page_scripts CONFIGURE_DEPENDS writers/assets/page/*.js writers/assets/timeline/*.js)
file(GLOB page_styles CONFIGURE_DEPENDS writers/assets/page/*.css)
ctrace_embed(converters ${flame}/flame.css)
ctrace_embed(converters writers/assets/page/page.html)
ctrace_embed_joined(converters flame_scripts ${shared_scripts} ${flame}/flame_svg.js)
ctrace_embed_joined(converters page_scripts ${shared_scripts} ${page_scripts})
ctrace_embed_joined(converters page_styles ${flame}/flame.css ${page_styles})

add_subdirectory(babeltrace)

# Its square root must not make the runtime load libm.
set_source_files_properties(sharing/share_time.c PROPERTIES COMPILE_OPTIONS -fno-math-errno)
