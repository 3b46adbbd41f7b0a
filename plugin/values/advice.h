/* Pieces of the messages about a mistaken caption. */
#ifndef CTRACE_ADVICE_H
#define CTRACE_ADVICE_H

#include "plugin/annotations/source_files.h"

/* The end of a message about a name that is not among `names`. `others` are only suggested. */
std::string advice_on_name(const std::string &typed, const std::vector<std::string> &names,
			   const std::vector<std::string> &others = {});

/* The message about a class template that GCC has had no need to instantiate; or else "". */
std::string advice_on_instance(tree type);

/* The message about a value of a type that cannot be shown. */
std::string advice_on_type(tree type);

#endif
