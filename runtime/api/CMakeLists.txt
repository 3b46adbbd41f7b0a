file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(api OBJECT ${sources})
target_link_libraries(runtime PRIVATE api)
