# A script: rewrites the assembly in INPUT so that it can follow any file's own, and so that the
# linker keeps one copy of it.
file(READ ${INPUT} text)
set(group __ctrace_module_2,comdat)

string(REGEX REPLACE "\t\\.file\t[^\n]*\n|\t\\.ident\t.*" "" text "${text}")
string(REGEX REPLACE "\n ?#[^\n]*" "" text "${text}")
# The file has said which processor it is for, and may not say it again.
string(REGEX REPLACE "\t\\.(abiversion|arch|attribute|machine) [^\n]*\n" "" text "${text}")
string(REGEX REPLACE "\\.L([A-Z]*[0-9]+)" ".Lctrace_module_\\1" text "${text}")
string(REGEX REPLACE "\t\\.section\t\\.rodata\n" "\t.section\t.rodata,\"a\"\n" text "${text}")
string(REGEX REPLACE "(\t\\.section\t\\.(init|fini)_array[.0-9]*),\"aw\"[^\n]*"
       "\\1,\"awG\",@\\2_array,${group}" text "${text}")
string(REGEX REPLACE "(\t\\.section\t[^,\"\n]*,\"[awx]*)\"(,@progbits)?\n"
       "\\1G\",@progbits,${group}\n" text "${text}")
string(REGEX REPLACE "(\t\\.section\t[^,\n]*,\"[awx]*)\",@nobits\n"
       "\\1G\",@nobits,${group}\n" text "${text}")
file(WRITE ${OUTPUT} "${text}")
