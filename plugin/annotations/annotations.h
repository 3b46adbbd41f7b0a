/* What a function's doc comment, its attributes and the annotation file say about it. */
#ifndef CTRACE_ANNOTATIONS_H
#define CTRACE_ANNOTATIONS_H

#include "common/format/glob.h"
#include "plugin/base/gcc_api.h"

struct annotations {
	bool present = false;
	bool highlight = false;
	bool skip = false;
	std::string alias;
	std::string groups; /* comma-joined */
	std::string caption;
	location_t caption_location = UNKNOWN_LOCATION;
	std::vector<std::string> caption_parameters; /* as the annotated prototype names them */
};

/* Registers the attributes, and the check for tags that belong to no function. */
void annotations_register();

/* Reports malformed annotations as compile errors. */
annotations annotations_of(tree function, const glob_function &names);

/* True only once for a line and subject, so that a template's instances report a fault once. */
bool annotations_first_report(location_t location, const std::string &subject);

#endif
