/* The file that -fplugin-arg-ctrace-annotations names. */
#ifndef CTRACE_ANNOTATION_FILE_H
#define CTRACE_ANNOTATION_FILE_H

#include "common/format/glob.h"
#include "plugin/annotations/doc_comments.h"

void annotation_file_register();

/* For use after parsing. The tags of every line that matches, in the file's order. */
std::vector<annotation> annotation_file_tags(const glob_function &function);

#endif
