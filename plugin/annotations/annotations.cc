#include "plugin/annotations/annotations.h"

#include "plugin/annotations/annotation_file.h"
#include "plugin/base/pass.h"

#include <stringpool.h>

/*
 * GCC keeps no location for an attribute, and forgets a prototype's parameter names once it sees
 * the definition. So CTRACE_CAPTION passes its line, and the plugin appends the file and the names.
 */
enum caption_argument {
	CAPTION_ARGUMENT_TEXT,
	CAPTION_ARGUMENT_LINE,
	CAPTION_ARGUMENT_FILE,
	CAPTION_ARGUMENT_NAMES, /* the first of one for each parameter */
};

static tag_kind kind_of_attribute(tree name)
{
	int kind = 0;

	while (kind < TAG_UNKNOWN && !is_attribute_p(tag_spellings[kind].attribute, name))
		kind++;
	return static_cast<tag_kind>(kind);
}

static tree string_argument(const char *text)
{
	return build_tree_list(NULL_TREE, build_string(strlen(text) + 1, text));
}

static const char *text_of(tree argument)
{
	return TREE_STRING_POINTER(TREE_VALUE(argument));
}

static const char *problem_with(tag_kind kind, tree value)
{
	if (TREE_CODE(value) != STRING_CST ||
	    (TREE_TYPE(value) && TYPE_PRECISION(TREE_TYPE(TREE_TYPE(value))) != BITS_PER_UNIT))
		return "expected a plain string literal";
	return tag_argument_problem(kind, TREE_STRING_POINTER(value),
				    TREE_STRING_LENGTH(value) - 1);
}

static void remember_parameter_names(void *gcc_data, void *)
{
	tree function = static_cast<tree>(gcc_data);

	if (!function || TREE_CODE(function) != FUNCTION_DECL)
		return;

	tree caption =
		lookup_attribute(tag_spellings[TAG_CAPTION].attribute, DECL_ATTRIBUTES(function));

	if (!caption || list_length(TREE_VALUE(caption)) != CAPTION_ARGUMENT_NAMES)
		return;
	for (tree parameter = DECL_ARGUMENTS(function); parameter;
	     parameter = DECL_CHAIN(parameter))
		if (!DECL_ARTIFICIAL(parameter))
			chainon(TREE_VALUE(caption), string_argument(name_of(parameter)));
}

static void add_caption(tree function, tree name, tree arguments)
{
	expanded_location here = expand_location(DECL_SOURCE_LOCATION(function));
	tree text = TREE_VALUE(chain_index(CAPTION_ARGUMENT_TEXT, arguments));
	tree given_line = chain_index(CAPTION_ARGUMENT_LINE, arguments);
	tree line = given_line && tree_fits_shwi_p(TREE_VALUE(given_line))
			    ? TREE_VALUE(given_line)
			    : build_int_cst(integer_type_node, here.line);

	arguments =
		tree_cons(NULL_TREE, text,
			  tree_cons(NULL_TREE, line, string_argument(here.file ? here.file : "")));
	DECL_ATTRIBUTES(function) = tree_cons(name, arguments, DECL_ATTRIBUTES(function));
	/* In C the parameters are not known yet; PLUGIN_FINISH_DECL adds them later. */
	remember_parameter_names(function, nullptr);
}

static tree handle_attribute(tree *node, tree name, tree arguments, int, bool *no_add)
{
	tag_kind kind = kind_of_attribute(name);
	location_t location = DECL_P(*node) ? DECL_SOURCE_LOCATION(*node) : input_location;

	*no_add = true;
	if (TREE_CODE(*node) != FUNCTION_DECL) {
		if (warning_at(location, OPT_Wattributes, "%qs is attached to no function",
			       tag_spellings[kind].macro))
			inform(location,
			       "put it before a function, or after the parameters of a lambda");
		return NULL_TREE;
	}
	for (tree argument = arguments; argument;
	     argument = kind == TAG_CAPTION ? NULL_TREE : TREE_CHAIN(argument)) {
		if (const char *problem = problem_with(kind, TREE_VALUE(argument))) {
			error_at(location, "malformed %qs: %s", tag_spellings[kind].macro, problem);
			return NULL_TREE;
		}
	}
	if (kind == TAG_CAPTION)
		add_caption(*node, name, arguments);
	else
		*no_add = false;
	return NULL_TREE;
}

static void register_attributes(void *, void *)
{
	static const int fewest_arguments[TAG_UNKNOWN] = { 1, 1, 1, 0, 0 };
	static const int most_arguments[TAG_UNKNOWN] = { -1, -1, 1, 1, 0 };
	static attribute_spec specs[TAG_UNKNOWN];

	for (int kind = 0; kind < TAG_UNKNOWN; kind++) {
		specs[kind].name = tag_spellings[kind].attribute;
		specs[kind].min_length = fewest_arguments[kind];
		specs[kind].max_length = most_arguments[kind];
		specs[kind].decl_required = true;
		specs[kind].handler = handle_attribute;
		register_attribute(&specs[kind]);
	}
}

void annotations_register()
{
	callback_register(PLUGIN_ATTRIBUTES, register_attributes);
	callback_register(PLUGIN_FINISH_DECL, remember_parameter_names);
	doc_comments_register();
	annotation_file_register();
	preprocessed_register();
}

bool annotations_first_report(location_t location, const std::string &subject)
{
	static std::set<std::string> reported;
	expanded_location at = expand_location(location);
	std::string place = std::string(at.file ? at.file : "") + ':' + std::to_string(at.line);

	return reported.insert(place + ':' + subject).second;
}

static void add_groups(std::string *groups, const std::string &more)
{
	for (size_t start = 0, end; start < more.size(); start = end + 1) {
		end = std::min(more.find(',', start), more.size());

		std::string group = more.substr(start, end - start);

		if (("," + *groups + ",").find("," + group + ",") == std::string::npos)
			*groups += groups->empty() ? group : "," + group;
	}
}

/* Returns whether the annotation was the first of its kind. */
static bool set_once(std::string *text, const annotation &note, const char *what)
{
	if (text->empty()) {
		*text = note.text;
		return true;
	}
	if (*text != note.text && annotations_first_report(note.location, note.text))
		warning_at(note.location, 0,
			   "the %s %qs is ignored, since the function already has %qs", what,
			   note.text.c_str(), text->c_str());
	return false;
}

/* Returns whether `note` became the function's caption. */
static bool add(annotations *notes, const annotation &note)
{
	notes->present = true;
	notes->highlight |= note.kind == TAG_HIGHLIGHT;
	notes->skip |= note.kind == TAG_SKIP;
	if (note.kind == TAG_GROUP)
		add_groups(&notes->groups, note.text);
	if (note.kind == TAG_ALIAS)
		set_once(&notes->alias, note, "alias");
	if (note.kind != TAG_CAPTION || !set_once(&notes->caption, note, "caption"))
		return false;
	notes->caption_location = note.location;
	return true;
}

static void add_attribute(annotations *notes, tree function, tag_kind kind, tree arguments)
{
	annotation note = { kind, "", DECL_SOURCE_LOCATION(function) };

	if (kind != TAG_CAPTION) {
		for (tree argument = arguments; argument; argument = TREE_CHAIN(argument))
			note.text +=
				std::string(argument == arguments ? "" : ",") + text_of(argument);
		add(notes, note);
		return;
	}

	const char *file = text_of(chain_index(CAPTION_ARGUMENT_FILE, arguments));
	int line = tree_to_shwi(TREE_VALUE(chain_index(CAPTION_ARGUMENT_LINE, arguments)));

	note.text = text_of(arguments);
	note.location = source_location_at(xstrdup(file), line, 0, false);
	if (add(notes, note))
		for (tree name = chain_index(CAPTION_ARGUMENT_NAMES, arguments); name;
		     name = TREE_CHAIN(name))
			notes->caption_parameters.emplace_back(text_of(name));
}

/* GCC moves a coroutine's statements into functions of their own, which run at each resumption. */
static bool is_coroutine_body(tree function)
{
	return !is_written_in_source(function) && DECL_STRUCT_FUNCTION(function) &&
	       DECL_STRUCT_FUNCTION(function)->coroutine_component;
}

/* The file is for code that cannot be edited, so it overrides that code without a warning. */
static void add_from_file(annotations *notes, glob_function names)
{
	names.alias = notes->alias.c_str();
	for (const annotation &note : annotation_file_tags(names)) {
		if (note.kind == TAG_ALIAS)
			notes->alias.clear();
		if (note.kind == TAG_CAPTION) {
			notes->caption.clear();
			notes->caption_parameters.clear();
		}
		add(notes, note);
	}
}

annotations annotations_of(tree function, const glob_function &names)
{
	annotations notes;
	std::vector<tree> attributes;

	if (!is_written_in_source(function) && !is_coroutine_body(function))
		return notes;
	for (const annotation &note : doc_comments_of(function))
		add(&notes, note);
	for (tree attribute = DECL_ATTRIBUTES(function); attribute;
	     attribute = TREE_CHAIN(attribute))
		if (kind_of_attribute(get_attribute_name(attribute)) != TAG_UNKNOWN)
			attributes.push_back(attribute);
	/* GCC lists the last one first. */
	for (auto it = attributes.rbegin(); it != attributes.rend(); ++it)
		add_attribute(&notes, function, kind_of_attribute(get_attribute_name(*it)),
			      TREE_VALUE(*it));
	add_from_file(&notes, names);
	/* The caption and the alias describe only the call that starts the coroutine. */
	if (is_coroutine_body(function)) {
		notes.caption.clear();
		notes.alias.clear();
	}
	return notes;
}
