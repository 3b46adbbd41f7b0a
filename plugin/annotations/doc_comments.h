/* Attaches each comment with tags to its function, and reports malformed and stray tags. */
#ifndef CTRACE_DOC_COMMENTS_H
#define CTRACE_DOC_COMMENTS_H

#include "plugin/annotations/source_files.h"

/* One tag or attribute. */
struct annotation {
	tag_kind kind;
	std::string text;
	location_t location;
};

void doc_comments_register();

/* Keeps annotations from being lost silently when preprocessing is a separate step. */
void preprocessed_register();

/* For use after parsing. A template's instances and a constructor's clones share its comments. */
std::vector<annotation> doc_comments_of(tree function);

/* `name` is the tag's as it is written. */
std::string unknown_tag_message(const tag &found, const std::string &name);
void report_malformed_tag(const tag &found, const std::string &name, location_t location,
			  location_t problem);

/* False for a function that the compiler generates, such as an implicit constructor. */
bool is_written_in_source(tree function);

#endif
