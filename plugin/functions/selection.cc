#include "plugin/functions/selection.h"

#include "common/format/glob.h"
#include "common/format/source_path.h"
#include "plugin/base/options.h"
#include "plugin/functions/continuations.h"
#include "plugin/functions/thunks.h"

static std::vector<std::pair<const source_function *, location_t>> chosen;

/* A body with a loop is never small. Any backward or computed jump counts as a loop. */
static bool is_small(gimple_seq body)
{
	hash_set<tree> labels_passed;
	unsigned size = 0;
	bool has_loop = false;
	auto jumps_to = [&](tree label) {
		has_loop |=
			label && (TREE_CODE(label) != LABEL_DECL || labels_passed.contains(label));
	};

	for (gimple *statement : statements_of(body)) {
		switch (gimple_code(statement)) {
		case GIMPLE_LABEL:
			labels_passed.add(gimple_label_label(as_a<glabel *>(statement)));
			break;
		case GIMPLE_GOTO:
			jumps_to(gimple_goto_dest(statement));
			break;
		case GIMPLE_COND:
			jumps_to(gimple_cond_true_label(as_a<gcond *>(statement)));
			jumps_to(gimple_cond_false_label(as_a<gcond *>(statement)));
			size++;
			break;
		case GIMPLE_OMP_FOR:
			return false;
		case GIMPLE_ASSIGN:
		case GIMPLE_ASM:
		case GIMPLE_CALL:
		case GIMPLE_RETURN:
		case GIMPLE_SWITCH:
			size += !gimple_clobber_p(statement);
			break;
		default:
			break;
		}
	}
	return !has_loop && size < options.min_size;
}

/* Matches as many trailing components as the glob has, so `test*` cannot match a distant parent. */
static bool matches_end_of(const std::string &glob, const std::string &path)
{
	size_t start = path.size();

	for (auto left = std::count(glob.begin(), glob.end(), '/') + 1; left && start; left--)
		start = path.rfind('/', start - 1);
	return glob_matches(glob.c_str(), path.c_str() + (glob[0] == '/' ? 0 : start + 1));
}

/*
 * Build systems spell one path in many ways, so a glob may match starting at any component. It may
 * also include the compiler's working directory, which reports show for files with the same name.
 */
static bool path_matches(const glob_list &globs, const std::string &path)
{
	if (globs.empty())
		return false;

	std::string whole = IS_ABSOLUTE_PATH(path.c_str()) ? path : get_src_pwd() + ("/" + path);

	source_path_normalise(whole.data());
	for (const std::string &glob : globs) {
		for (size_t start = 0; start < path.size(); start++)
			if ((!start || path[start - 1] == '/') &&
			    glob_matches(glob.c_str(), &path[start]))
				return true;
		if (matches_end_of(glob, whole.c_str()))
			return true;
	}
	return false;
}

/* gfortran moves the statements of a procedure with ENTRY into master.N.NAME. */
static bool is_shared_by_entries(tree function)
{
	return lang_GNU_Fortran() && glob_matches("master.[0-9]*.*", name_of(function));
}

static const char *reason_to_skip(tree function, gimple_seq body, const source_function &source)
{
	if (has_attribute(function, "no_instrument_function"))
		return "it is no_instrument_function";
	if (DECL_ARTIFICIAL(function) && source.names.symbol.rfind("_sub_", 0) == 0)
		return "it starts or stops a sanitizer or a profiler";
	if (is_shared_by_entries(function))
		return "its calls are counted under the ENTRY that was called";
	if (body && only_calls_destroying_delete(function, body))
		return "it only calls a destroying operator delete";
	if (has_attribute(function, "naked"))
		return "it is naked";
	if (has_attribute(function, "interrupt"))
		return "it is an interrupt handler";
	if (source.notes.skip)
		return "it is annotated to be skipped";
	if (names_match(options.exclude, source_function_names(source)))
		return "exclude matches it";
	if (path_matches(options.exclude_file, source.file))
		return "exclude-file matches it";
	if (!options.include.empty() &&
	    !names_match(options.include, source_function_names(source)))
		return "include does not match it";
	if (!options.include_file.empty() && !path_matches(options.include_file, source.file))
		return "include-file does not match it";
	if (source.notes.present)
		return nullptr;
	if (options.annotated_only)
		return "it has no annotation";
	if (options.min_size && body && is_small(body))
		return "it is below min-size";
	return nullptr;
}

/* An intrinsic, or a system header's inline wrapper around a library function. */
static bool is_wrapper(tree function)
{
	return has_attribute(function, "artificial") ||
	       (DECL_EXTERNAL(function) && DECL_IN_SYSTEM_HEADER(function));
}

void selection_decide(tree function, gimple_seq body, source_function *source)
{
	const char *reason = reason_to_skip(function, body, *source);
	location_t where = DECL_SOURCE_LOCATION(function);

	source->probed = !reason;
	/* A marker is an asm statement, which -fgnu-tm forbids in a transaction. */
	source->marked =
		source->probed && body && !flag_tm &&
		(source->notes.present || (options.before_inlining && !is_wrapper(function)));
	if (options.verbose && reason)
		inform(where, "ctrace: %qs not probed: %s", source->names.name.c_str(), reason);
	else if (options.verbose && !is_wrapper(function))
		chosen.emplace_back(source, where);
}

/* Its author has asked for it, so only an exclusion counts. */
bool selection_takes_macro(const source_function &source)
{
	return !flag_tm && !has_attribute(current_function_decl, "naked") &&
	       !has_attribute(current_function_decl, "interrupt") &&
	       !names_match(options.exclude, source_function_names(source)) &&
	       !path_matches(options.exclude_file, source.file);
}

/* Also selects OpenMP's outlined bodies, which GCC creates after the pass that selects. */
const source_function *probed_source(function *current)
{
	source_function *source = source_function_of(current->decl);

	/* A thunk needs no probes if the inliner copies its target's markers into it. */
	if (!source && (source = thunk_target_source(current->decl)) && source->marked)
		return nullptr;
	if (!source && cgraph_node::get(current->decl)->parallelized_function) {
		source = source_function_add(current->decl);
		selection_decide(current->decl, nullptr, source);
	}
	return source && source->probed && !current->calls_eh_return ? source : nullptr;
}

void selection_explain_chosen()
{
	for (auto [source, where] : chosen) {
		const char *name = source->names.name.c_str();

		if (source->has_code)
			inform(where, "ctrace: %qs probed", name);
		else
			inform(where, "ctrace: %qs not probed: it was inlined or never used", name);
	}
}
