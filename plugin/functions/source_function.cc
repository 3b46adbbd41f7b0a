#include "plugin/functions/source_function.h"

#include "common/format/source_hash.h"
#include "common/format/source_path.h"
#include "plugin/base/files.h"
#include "plugin/base/options.h"

/* Clones inherit attributes. The space in the name means that no source can spell this one. */
static const char INDEX_ATTRIBUTE[] = "ctrace source";

static std::vector<source_function *> functions;
static std::map<std::string, source_function *> by_symbol;

static void add_attribute(tree function, const char *name, tree arguments)
{
	DECL_ATTRIBUTES(function) =
		tree_cons(get_identifier(name), arguments, DECL_ATTRIBUTES(function));
}

/* A mangled name does not tell which namespaces are inline, and a glob may leave those out. */
static unsigned inline_scopes_of(tree function)
{
	unsigned scopes = 0;

	for (tree scope = DECL_CONTEXT(function); scope && lang_GNU_CXX();
	     scope = get_containing_scope(scope))
		if (TREE_CODE(scope) == NAMESPACE_DECL && !is_named(scope, "::"))
			scopes = scopes << 1 | CXX_NAMESPACE_IS_INLINE(scope);
	return scopes;
}

/* In preprocessed text, what a system macro has expanded to is marked too, but the mark ends. */
static bool ends_as_system_header(const char *file)
{
	for (unsigned index = LINEMAPS_ORDINARY_USED(line_table); index--;) {
		const line_map_ordinary *map = LINEMAPS_ORDINARY_MAP_AT(line_table, index);

		if (LINEMAP_FILE(map) && strcmp(LINEMAP_FILE(map), file) == 0)
			return LINEMAP_SYSP(map);
	}
	return false;
}

/*
 * DECL_IN_SYSTEM_HEADER would include what the user defines with a library's macro, and leave out
 * the folders that pkg-config names with -I.
 */
static bool is_system_code(const expanded_location &where)
{
	static std::map<std::string, bool> known;

	if (!where.file)
		return false;
	if (!where.sysp)
		return glob_matches("/usr/include/*", where.file);

	auto [entry, is_new] = known.try_emplace(where.file);

	if (is_new)
		entry->second = ends_as_system_header(where.file);
	return entry->second;
}

static unsigned flags_of(tree function, const expanded_location &where)
{
	tree scope = DECL_CONTEXT(function);

	return (is_system_code(where) ? CTRACE_FUNCTION_SYSTEM : 0) |
	       (TREE_PUBLIC(function) ? 0 : CTRACE_FUNCTION_STATIC) |
	       (scope && RECORD_OR_UNION_TYPE_P(scope) ? CTRACE_FUNCTION_MEMBER : 0) |
	       (options.unchecked_captions ? CTRACE_FUNCTION_UNCHECKED_CAPTION : 0) |
	       inline_scopes_of(function) << CTRACE_FUNCTION_INLINE_SCOPES_SHIFT;
}

static uint32_t hash_file(const std::string &path)
{
	/* A header is included by many paths, so only its base name counts. */
	std::string name = path == main_input_filename ? source_path_for_trace(path.c_str())
						       : lbasename(path.c_str());
	std::string bytes = file_read(path.c_str());

	source_path_normalise(name.data());
	return source_hash_of(name.c_str(), bytes.data(), bytes.size());
}

glob_function source_function_names(const source_function &source)
{
	return { source.names.name.c_str(), source.names.bare_name.c_str(),
		 source.names.symbol.c_str(), source.notes.alias.c_str(), source.flags };
}

source_function *source_function_add(tree function)
{
	auto *source = new source_function;
	expanded_location where = expand_location(DECL_SOURCE_LOCATION(function));

	source->names = names_of(function);
	source->file = where.file ? where.file : "";
	source->line = where.line;
	source->flags = flags_of(function, where);
	source->arguments = signature_of(function);
	source->notes = annotations_of(function, source_function_names(*source));
	source->flags |= source->notes.highlight ? CTRACE_FUNCTION_HIGHLIGHT : 0;
	functions.push_back(source);
	by_symbol[source->names.symbol] = source;

	tree index = build_int_cst(unsigned_type_node, functions.size() - 1);

	add_attribute(function, INDEX_ATTRIBUTE, build_tree_list(NULL_TREE, index));
	/* Identical code folding would merge two functions into one row of the report. */
	add_attribute(function, "no_icf", NULL_TREE);
	return source;
}

source_function *source_function_of_macro(const std::string &name, unsigned kind,
					  location_t location)
{
	auto *source = new source_function;
	expanded_location where = expand_location(location);

	source->names = { name, name, name, symbol_hash(name.c_str()) };
	source->file = where.file ? where.file : "";
	source->line = where.line;
	source->flags = kind | CTRACE_FUNCTION_STATIC |
			(options.unchecked_captions ? CTRACE_FUNCTION_UNCHECKED_CAPTION : 0);
	return source;
}

source_function *source_function_of(tree function)
{
	tree attribute = lookup_attribute(INDEX_ATTRIBUTE, DECL_ATTRIBUTES(function));

	return attribute ? functions[tree_to_uhwi(TREE_VALUE(TREE_VALUE(attribute)))] : nullptr;
}

bool is_probed(tree function)
{
	const source_function *source = source_function_of(function);

	return source && source->probed;
}

source_function *source_function_named(const std::string &symbol)
{
	return by_symbol.count(symbol) ? by_symbol[symbol] : nullptr;
}

uint32_t source_function_hash(const source_function &function)
{
	static std::map<std::string, uint32_t> hashes;
	auto [entry, is_new] = hashes.try_emplace(function.file);

	if (is_new)
		entry->second = hash_file(function.file);
	if (!source_function_is_macro(function) || function.caption.text.empty())
		return entry->second;
	/* Readers keep one template for a name and a line, which a template's instances share. */
	return source_hash_add(entry->second, function.caption.text.data(),
			       function.caption.text.size());
}
