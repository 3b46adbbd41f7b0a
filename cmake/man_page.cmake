# A script: turns the scdoc text in INPUT into the man page OUTPUT.
cmake_minimum_required(VERSION 3.20)
get_filename_component(folder ${INPUT} DIRECTORY)
file(READ ${INPUT} text)
file(READ ${folder}/reading-options.inc reading_options)
string(REPLACE "; include reading-options.inc\n" "${reading_options}" text "${text}")
string(REPLACE "@VERSION@" ${VERSION} text "${text}")
execute_process(COMMAND ${CMAKE_COMMAND} -E echo_append "${text}" COMMAND ${SCDOC}
                OUTPUT_VARIABLE roff COMMAND_ERROR_IS_FATAL ANY)

# scdoc starts a paragraph at every blank line, and mandoc warns of those that stay empty.
string(REGEX REPLACE "\n\\.PP?\n\\.RE\n" "\n.RE\n.PP\n" roff "${roff}")
string(REGEX REPLACE "\n\\.PP?(\n\\.S[HS] )" "\\1" roff "${roff}")
string(REGEX REPLACE "(\n\\.S[HS] [^\n]*\n)\\.PP?\n" "\\1" roff "${roff}")
file(WRITE ${OUTPUT} "${roff}")
