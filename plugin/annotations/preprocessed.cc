/*
 * ccache takes two sources for the same if they preprocess alike, which they do when only a comment
 * has changed. So the output of -E ends with a comment that holds a digest of the tags. It also
 * tells a later compilation that there are comments to be found.
 */
#include "plugin/annotations/preprocessed.h"

#include "plugin/annotations/comment_scanner.h"
#include "plugin/annotations/source_files.h"
#include "plugin/base/assembly.h"
#include "plugin/base/files.h"
#include "plugin/base/options.h"
#include "plugin/base/pass.h"

#include <cpplib.h>

#define MARK "\n/* ctrace annotations "

/* GCC closes its standard output before a plugin's last turn. */
static int standard_output = -1;

static std::string mark_of_tags()
{
	unsigned digest = 0;
	bool has_tags = false;
	char mark[sizeof MARK + 16];

	for (const source_file *file : source_files_with_tags()) {
		comment_scanner scanner = {};

		scanner.lexer.text = file->text.data();
		scanner.lexer.size = file->text.size();
		for (tagged_comment comment; comment_scanner_next(&scanner, &comment);
		     has_tags = true) {
			digest = iterative_hash(&file->text[comment.text.start],
						comment.text.end - comment.text.start, digest);
			digest = iterative_hash_object(comment.text.start, digest);
		}
	}
	snprintf(mark, sizeof mark, MARK "%08x */\n", digest);
	return has_tags ? mark : "";
}

/*
 * ccache cannot find a plugin that has a short name, and so misses its changes. A line marker makes
 * it a header, which the direct mode watches; the other mode sees its digest as the line's number.
 */
static std::string mark_of_plugin()
{
	/* ccache sets this for the compiler, so as not to be run twice. */
	if (!getenv("CCACHE_DISABLE"))
		return "";

	std::string path = path_beside_plugin("ctrace.so");
	std::string bytes = file_read(path.c_str());

	return "# " + std::to_string(iterative_hash(bytes.data(), bytes.size(), 0) & INT_MAX) +
	       " " + assembler_string(path) + "\n";
}

static void append_marks(void *, void *)
{
	std::string marks = seen_error() ? "" : mark_of_tags() + mark_of_plugin();

	if (marks.empty())
		return;

	int output = standard_output >= 0 ? standard_output
					  : open(compiler_option(OPT_o), O_WRONLY | O_APPEND);

	if (output < 0 || dprintf(output, "%s", marks.c_str()) < 0 || close(output) != 0)
		error("cannot add ctrace%'s digests to the preprocessed output: %m");
}

/* GCC takes a precompiled header whichever plugins made it. */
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
	    file_read(in_fnames[0]).rfind(MARK) != std::string::npos)
		warning_at(UNKNOWN_LOCATION, 0,
			   "the annotation comments of %qs are lost: its sources are not at the "
			   "paths that "
			   "they were preprocessed from",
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
	callback_register(PLUGIN_FINISH, append_marks);
}
