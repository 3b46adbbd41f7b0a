/*
 * The preprocessor drops comments, so they are read from disk and matched to functions by position.
 * Every definition is noted as it is parsed. An unused function reaches no pass, and its comment
 * would otherwise be attached to the next function.
 */
#include "plugin/annotations/doc_comments.h"

#include "plugin/base/options.h"
#include "plugin/base/pass.h"

/* The location of a function's name, and its first token: very long lines have no columns. */
using function_key = std::pair<location_t, std::string>;

struct definition {
	function_key name;
	location_t end;
};

/* A definition, found in its file. */
struct located_definition {
	const definition *function;
	source_position position;
	source_span span; /* one byte, or the whole line if the column is unknown */
	bool has_own_body;
};

struct file_contents {
	std::multimap<int, located_definition> candidates_by_line;
	std::vector<size_t> compiled_lines; /* offsets of lines known to have been compiled */
	bool lacks_columns = false;
};

static const char LAMBDA_TOKEN[] = "[";

static std::vector<definition> definitions;
static std::vector<location_t> declarations;
static std::set<std::string> parsed_paths; /* leaves out precompiled headers */
static std::map<function_key, std::vector<annotation>> annotations_by_function;

bool is_written_in_source(tree function)
{
	return !DECL_ARTIFICIAL(function) || DECL_LAMBDA_FUNCTION_P(function);
}

static std::string first_token_of(tree function)
{
	const char *name = name_of(function);

	if (DECL_LAMBDA_FUNCTION_P(function))
		return LAMBDA_TOKEN;
	if (DECL_CXX_CONSTRUCTOR_P(function) || DECL_CXX_DESTRUCTOR_P(function)) {
		tree class_name = TYPE_IDENTIFIER(DECL_CONTEXT(function));

		return class_name ? IDENTIFIER_POINTER(class_name) : "";
	}
	if (!strncmp(name, "operator", strlen("operator")) &&
	    !source_is_word_byte(name[strlen("operator")]))
		return "operator";
	return name;
}

static function_key key_of(tree function)
{
	return { get_pure_location(DECL_SOURCE_LOCATION(function)), first_token_of(function) };
}

static void note_definition(void *gcc_data, void *)
{
	tree function = static_cast<tree>(gcc_data);

	if (function && TREE_CODE(function) == FUNCTION_DECL && is_written_in_source(function))
		definitions.push_back({ key_of(function), input_location });
}

static void note_declaration(void *, void *)
{
	declarations.push_back(input_location);
}

static void note_file(void *path, void *)
{
	parsed_paths.insert(static_cast<const char *>(path));
}

static source_span span_of_line(const source_file &file, size_t line)
{
	return { file.line_starts[line - 1],
		 line < file.line_starts.size() ? file.line_starts[line] : file.text.size() };
}

/* The offsets of each word that may name a function, and each bracket that may open a lambda. */
static std::multimap<std::string, size_t> index_words(const source_file &file)
{
	source_lexer lexer = { file.text.data(), file.text.size(), 0, false, false };
	std::multimap<std::string, size_t> words;
	std::string before;

	for (source_token token; (token = source_next_token(&lexer)).kind != SOURCE_END;) {
		std::string text = file.text.substr(token.start, token.end - token.start);
		bool after_operand =
			!before.empty() && before != "return" &&
			(source_is_word_byte(before[0]) || before == ")" || before == "]");

		if (token.kind == SOURCE_COMMENT)
			continue;
		if (text == "(" || text == "operator" || (text == LAMBDA_TOKEN && !after_operand))
			words.emplace(text == "(" ? before : text, token.start);
		before = text;
	}
	return words;
}

/*
 * Preprocessed input keeps lines but not columns. So the nth function with a given name on a line
 * is matched to the nth occurrence of that name on the line.
 */
static void recover_columns(const source_file &file, file_contents *contents)
{
	std::map<std::pair<std::string, int>, std::vector<size_t>> places;
	auto &candidates = contents->candidates_by_line;

	for (const auto &word : index_words(file))
		places[{ word.first, source_line_at(file, word.second) }].push_back(word.second);
	for (auto &entry : candidates) {
		located_definition &it = entry.second;
		const std::vector<size_t> &offsets =
			places[{ it.function->name.second, entry.first }];
		auto line = candidates.equal_range(entry.first);
		size_t rank = std::count_if(line.first, line.second, [&](const auto &other) {
			return other.second.function->name.second == it.function->name.second &&
			       other.second.position.inclusion == it.position.inclusion &&
			       other.second.position.column < it.position.column;
		});

		if (it.span.end - it.span.start > 1 && rank < offsets.size())
			it.span = { offsets[rank], offsets[rank] + 1 };
	}
}

/* For a lambda in a macro's argument, use its spelling location, which follows the macro's name. */
static source_position position_of_name(const function_key &name)
{
	source_position used = source_position_of(name.first);

	if (!used.file || name.second != LAMBDA_TOKEN)
		return used;

	source_position written = source_position_of(
		linemap_resolve_location(line_table, name.first, LRK_SPELLING_LOCATION, nullptr));

	return written.file == used.file && written.line >= used.line ? written : used;
}

static std::map<const source_file *, file_contents> locate_definitions()
{
	std::map<const source_file *, file_contents> files;
	std::set<function_key> seen;
	bool has_columns = !compiler_option(OPT_fpreprocessed);

	for (const definition &function : definitions) {
		source_position at = position_of_name(function.name);

		if (!at.file || !seen.insert(function.name).second)
			continue;

		source_position end = source_position_of(function.end);
		source_span span = span_of_line(*at.file, at.line);

		files[at.file].compiled_lines.push_back(span.start);
		if (has_columns && at.column)
			span = { span.start + at.column - 1, span.start + at.column };
		else
			files[at.file].lacks_columns = true;
		files[at.file].candidates_by_line.emplace(
			at.line,
			located_definition{ &function, at, span,
					    end.line > at.line ||
						    (has_columns && end.column > at.column) });
	}
	for (location_t declaration : declarations) {
		source_position at = source_position_of(declaration);

		if (at.file)
			files[at.file].compiled_lines.push_back(
				span_of_line(*at.file, at.line).start);
	}
	for (auto &file : files)
		if (file.second.lacks_columns)
			recover_columns(*file.first, &file.second);
	return files;
}

/* Of the functions that one macro defines, prefers the one whose body follows: TEST(a, b) { … }. */
static bool comes_before(const located_definition &a, const located_definition &b)
{
	if (a.span.start != b.span.start)
		return a.span.start < b.span.start;
	return a.has_own_body && !b.has_own_body;
}

/* The first function in the comment's search ranges, for each inclusion of the file. */
static std::map<unsigned, const located_definition *>
owners_of(const tagged_comment &comment, const source_file &file, const file_contents &contents)
{
	std::map<unsigned, const located_definition *> owners;
	const auto &candidates = contents.candidates_by_line;

	for (size_t i = 0; i < comment.range_count; i++) {
		source_span range = comment.ranges[i];
		auto end = candidates.upper_bound(source_line_at(file, range.end));

		for (auto entry = candidates.lower_bound(source_line_at(file, range.start));
		     entry != end; ++entry) {
			const located_definition &it = entry->second;

			if (it.span.end <= range.start || it.span.start >= range.end)
				continue;

			const located_definition *&owner = owners[it.position.inclusion];

			if (!owner || comes_before(it, *owner))
				owner = &it;
		}
	}
	return owners;
}

/* GCC does not say which branch of an #if it took, but a declaration from a branch proves it. */
static bool was_compiled(const tagged_comment &comment, const source_file &file,
			 const file_contents &contents)
{
	if (!parsed_paths.count(file.path) && strcmp(file.path, main_input_filename) != 0)
		return false;
	if (comment.branch == COMMENT_NO_BRANCH)
		return true;

	size_t end = comment_branch_end(file.text.data(), file.text.size(), comment.branch);

	return std::any_of(contents.compiled_lines.begin(), contents.compiled_lines.end(),
			   [&](size_t offset) { return offset > comment.branch && offset < end; });
}

std::string unknown_tag_message(const tag &found, const std::string &name)
{
	std::string start = "unknown tag " + quoted(name), known;

	if (found.suggestion)
		return start + "; did you mean " + quoted(std::string("@") + found.suggestion) +
		       "?";
	for (const tag_spelling &spelling : tag_spellings)
		known += std::string(known.empty() ? "@" : ", @") + spelling.tag;
	return start + "; the tags are " + known;
}

void report_malformed_tag(const tag &found, const std::string &name, location_t location,
			  location_t problem)
{
	error_at(problem, "malformed %qs: %s", name.c_str(), found.problem);
	inform(location, "its form is %<%s%s%>", name.c_str(), tag_spellings[found.kind].arguments);
}

/* Returns the valid tags, and reports the rest. */
static std::vector<annotation> read_tags(const tagged_comment &comment, const source_file &file)
{
	size_t base = comment.text.start;
	tag_parser parser = { file.text.data() + base, comment.text.end - base, 0 };
	std::vector<annotation> tags;

	for (tag found; tag_parser_next(&parser, &found);) {
		std::string name(parser.text + found.start, found.name_end - found.start);
		location_t location = source_location_at(file, base + found.start);

		if (found.kind == TAG_UNKNOWN)
			warning_at(location, 0, "%s", unknown_tag_message(found, name).c_str());
		else if (found.problem)
			report_malformed_tag(found, name, location,
					     source_location_at(file, base + found.problem_at));
		else
			tags.push_back({ found.kind, found.text, location });
	}
	return tags;
}

static void attach_comments(const source_file &file, const file_contents &contents)
{
	for (const tagged_comment &comment : file.comments) {
		auto owners = owners_of(comment, file, contents);

		if (owners.empty() && !was_compiled(comment, file, contents))
			continue;
		for (const annotation &note : read_tags(comment, file)) {
			const tag_spelling &spelling = tag_spellings[note.kind];

			for (const auto &owner : owners)
				annotations_by_function[owner.second->function->name].push_back(
					note);
			if (owners.empty() &&
			    warning_at(note.location, 0, "%<@%s%> is attached to no function",
				       spelling.tag))
				inform(note.location,
				       "put it directly above a definition, or use %qs on a "
				       "prototype or within a macro",
				       spelling.macro);
		}
	}
}

static void attach_all(void *, void *)
{
	static bool done;
	cgraph_node *node;

	if (done)
		return;
	done = true;
	if (source_files_with_tags().empty())
		return;
	/* A precompiled header's functions were not parsed in this compilation. */
	FOR_EACH_DEFINED_FUNCTION (node)
		if (is_written_in_source(node->decl))
			definitions.push_back({ key_of(node->decl), UNKNOWN_LOCATION });

	auto contents = locate_definitions();
	tree being_compiled = current_function_decl;

	/* Otherwise GCC would start each message with "In function ...". */
	current_function_decl = NULL_TREE;
	for (const source_file *file : source_files_with_tags())
		attach_comments(*file, contents[file]);
	current_function_decl = being_compiled;
}

std::vector<annotation> doc_comments_of(tree function)
{
	if (lang_GNU_Fortran())
		return {};
	attach_all(nullptr, nullptr);

	auto found = annotations_by_function.find(key_of(function));

	return found == annotations_by_function.end() ? std::vector<annotation>() : found->second;
}

void doc_comments_register()
{
	callback_register(PLUGIN_INCLUDE_FILE, note_file);
	callback_register(PLUGIN_FINISH_PARSE_FUNCTION, note_definition);
	callback_register(PLUGIN_FINISH_DECL, note_declaration);
	callback_register(PLUGIN_FINISH_TYPE, note_declaration);
	callback_register(PLUGIN_FINISH_UNIT, attach_all);
}
