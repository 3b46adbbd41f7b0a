/* The files of this compilation as they are on disk, comments and all. For use after parsing. */
#ifndef CTRACE_SOURCE_FILES_H
#define CTRACE_SOURCE_FILES_H

#include "plugin/base/gcc_api.h"

extern "C" {
#include "plugin/annotations/comment_scanner.h"
#include "plugin/annotations/tag_parser.h"
}

/* From `line` on, a #line directive has GCC count lines from `shown_line` of `shown_path`. */
struct line_directive {
	int line;
	int shown_line;
	std::string shown_path;
};

struct source_file {
	const char *path;
	bool is_system_header;
	std::string text; /* in UTF-8 */
	std::vector<size_t> line_starts;
	std::vector<line_directive> directives;
	std::vector<tagged_comment> comments;
};

struct source_position {
	const source_file *file; /* null in a file without tags */
	unsigned inclusion;      /* tells apart the times that one file is included */
	int line;
	int column; /* in bytes from 1; 0 if GCC kept no column */
};

/* The files that may have tags. */
const std::vector<const source_file *> &source_files_with_tags();

/* For the result of a macro, this is where the macro was used. */
source_position source_position_of(location_t location);

int source_line_at(const source_file &file, size_t offset);

/* Adds the quotation marks that GCC's diagnostics use. */
std::string quoted(const std::string &text);

/* For diagnostics about places where GCC saw no token. GCC keeps the pointer `path`. */
location_t source_location_at(const char *path, int line, int column, bool is_system_header);
location_t source_location_at(const source_file &file, size_t offset);

#endif
