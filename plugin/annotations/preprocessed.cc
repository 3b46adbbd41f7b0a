/*
 * ccache treats two sources as equal if they preprocess alike, as they do when only a comment has
 * changed. So the output of -E gets a trailer: a comment with a digest of the tags. The trailer
 * also tells a later compilation of that output that the sources had tags.
 */
#include "plugin/annotations/doc_comments.h"
#include "plugin/base/assembly.h"
#include "plugin/base/files.h"
#include "plugin/base/options.h"
#include "plugin/base/pass.h"

#include <cpplib.h>

#define TRAILER "\n/* ctrace annotations "

/* A duplicate, since GCC closes its standard output before PLUGIN_FINISH. */
static int standard_output = -1;

static std::string trailer_for_tags()
{
	unsigned digest = 0;
	bool has_tags = false;
	char trailer[sizeof TRAILER + 16];

	for (const source_file *file : source_files_with_tags()) {
		for (const tagged_comment &comment : file->comments) {
			has_tags = true;
			digest = iterative_hash(&file->text[comment.text.start],
						comment.text.end - comment.text.start, digest);
			digest = iterative_hash_object(comment.text.start, digest);
		}
	}
	snprintf(trailer, sizeof trailer, TRAILER "%08x */\n", digest);
	return has_tags ? trailer : "";
}

/*
 * A line marker presents a file to ccache as a header, which the direct mode hashes. For the
 * preprocessor mode, the line number is its digest.
 */
static std::string line_marker_for(const std::string &path)
{
	std::string bytes = file_read(path.c_str());

	return "# " + std::to_string(iterative_hash(bytes.data(), bytes.size(), 0) & INT_MAX) +
	       " " + assembler_string(path) + "\n";
}

/* ccache knows of no annotation file, and cannot find a plugin that is given by a short name. */
static std::string trailer_for_ccache()
{
	/* ccache sets this variable for the compiler that it runs, to avoid recursion. */
	if (!getenv("CCACHE_DISABLE"))
		return "";
	return line_marker_for(path_beside_plugin("ctrace.so")) +
	       (options.annotations.empty() ? "" : line_marker_for(options.annotations));
}

static void append_trailers(void *, void *)
{
	std::string trailers = seen_error() ? "" : trailer_for_tags() + trailer_for_ccache();

	if (trailers.empty())
		return;

	int output = standard_output >= 0 ? standard_output
					  : open(compiler_option(OPT_o), O_WRONLY | O_APPEND);

	if (output < 0 || dprintf(output, "%s", trailers.c_str()) < 0 || close(output) != 0)
		error("cannot add ctrace%'s digests to the preprocessed output: %m");
}

/* GCC accepts a precompiled header even if it was made without the plugin. */
static void check_precompiled_header(void *, void *)
{
	tree name = maybe_get_identifier("CTRACE_LACKS_PLUGIN_");

	if (name && cpp_macro_p(CPP_HASHNODE(GCC_IDENT_TO_HT_IDENT(name))))
		warning_at(UNKNOWN_LOCATION, 0,
			   "the annotation macros of %qs are lost: %<ctrace.h%> was precompiled "
			   "without the plugin",
			   main_input_filename);
}

static void check_sources_were_found(void *, void *)
{
	if (num_in_fnames && source_files_with_tags().empty() &&
	    file_read(in_fnames[0]).rfind(TRAILER) != std::string::npos)
		warning_at(UNKNOWN_LOCATION, 0,
			   "the annotation comments of %qs are lost: its sources are not at the "
			   "paths that they were preprocessed from",
			   main_input_filename);
}

static bool writes_c_with_line_markers()
{
	for (unsigned i = 0; i < save_decoded_options_count; i++) {
		size_t option = save_decoded_options[i].opt_index;

		if (option == OPT_M || option == OPT_MM || option == OPT_P ||
		    option == OPT_lang_asm ||
		    (option == OPT_d && strchr(save_decoded_options[i].arg, 'M')))
			return false;
	}
	return true;
}

void preprocessed_register()
{
	const char *output = compiler_option(OPT_o);
	struct stat status;

	if (!compiler_option(OPT_E)) {
		callback_register(PLUGIN_FINISH_UNIT, check_precompiled_header);
		if (compiler_option(OPT_fpreprocessed))
			callback_register(PLUGIN_FINISH_UNIT, check_sources_were_found);
		return;
	}
	if (!writes_c_with_line_markers())
		return;
	if (!output || !strcmp(output, "-"))
		standard_output = dup(STDOUT_FILENO);
	else if (stat(output, &status) == 0 && !S_ISREG(status.st_mode))
		return; /* a pipe's reader is gone by the time that the digest is known */
	callback_register(PLUGIN_FINISH, append_trailers);
}
