#include "plugin/markers/placeholders.h"

#include "plugin/functions/selection.h"

extern "C" {
#include "plugin/annotations/tag_parser.h"
}

#include <stringpool.h>

/* A placeholder's first argument is not the user's. */
constexpr unsigned FIRST_ARGUMENT = 1;

static const struct macro {
	const char *placeholder;
	unsigned kind;
	const char *name;
	const char *form;
} macros[] = {
	{ "ctrace_region_", CTRACE_FUNCTION_REGION, "CTRACE_REGION",
	  "(\"name\") or (\"name\", \"caption\")" },
	{ "ctrace_counter_", CTRACE_FUNCTION_COUNTER, "CTRACE_COUNTER", "(\"name\", number)" },
	{ "ctrace_mark_", CTRACE_FUNCTION_MARK, "CTRACE_MARK", "(\"caption\")" },
	{ "ctrace_flow_", CTRACE_FUNCTION_FLOW, "CTRACE_FLOW", "(id)" },
};

struct arguments {
	std::string name;
	std::string caption;
	tree number = NULL_TREE;
	const char *problem = nullptr;
};

bool placeholders_may_exist()
{
	return maybe_get_identifier(macros[0].placeholder);
}

static const macro *macro_of(const gimple *statement)
{
	tree callee = function_called_by(statement);

	for (const macro &each : macros)
		if (is_named(callee, each.placeholder))
			return &each;
	return nullptr;
}

unsigned placeholder_kind(const gimple *statement)
{
	return macro_of(statement) ? macro_of(statement)->kind : 0;
}

static std::string read_text(tree argument, arguments *into)
{
	tree target =
		POINTER_TYPE_P(TREE_TYPE(argument)) ? TREE_TYPE(TREE_TYPE(argument)) : nullptr;

	if (target && TREE_CODE(target) == ARRAY_TYPE)
		target = TREE_TYPE(target);

	const char *text = target && int_size_in_bytes(target) == 1 ? c_getstr(argument) : nullptr;

	if (!into->problem)
		into->problem = text ? tag_argument_problem(TAG_CAPTION, text, strlen(text))
				     : "expected a plain string literal";
	return text ? text : "";
}

static arguments read_arguments(gcall *call, unsigned kind)
{
	unsigned count = gimple_call_num_args(call) - FIRST_ARGUMENT;
	arguments found;

	if (count < 1 || count > 2) {
		found.problem = "it has the wrong number of arguments";
		return found;
	}

	tree first = gimple_call_arg(call, FIRST_ARGUMENT);
	tree last = gimple_call_arg(call, FIRST_ARGUMENT + count - 1);
	tree type = TREE_TYPE(last);

	found.name = kind == CTRACE_FUNCTION_MARK   ? "mark"
		     : kind == CTRACE_FUNCTION_FLOW ? "flow"
						    : read_text(first, &found);
	if (kind == CTRACE_FUNCTION_MARK || (kind == CTRACE_FUNCTION_REGION && count == 2))
		found.caption = read_text(last, &found);
	else if (kind != CTRACE_FUNCTION_REGION)
		found.number = last;
	if (kind == CTRACE_FUNCTION_COUNTER && !INTEGRAL_TYPE_P(type) &&
	    (!SCALAR_FLOAT_TYPE_P(type) || DECIMAL_FLOAT_TYPE_P(type)))
		found.problem = "expected an integer or a binary floating-point number";
	if (kind == CTRACE_FUNCTION_FLOW && !INTEGRAL_TYPE_P(type) && !POINTER_TYPE_P(type))
		found.problem = "expected an integer or a pointer";
	return found;
}

const source_function *placeholder_expand(gcall *call, const caption_scope &scope,
					  gimple_seq *statements)
{
	const macro &used = *macro_of(call);
	location_t location = linemap_resolve_location(line_table, gimple_location(call),
						       LRK_MACRO_EXPANSION_POINT, nullptr);
	arguments given = read_arguments(call, used.kind);
	caption_operands caption;

	if (given.problem) {
		if (annotations_first_report(location, given.problem))
			error_at(location, "malformed %qs: %s; its arguments are %s", used.name,
				 given.problem, used.form);
		return nullptr;
	}

	source_function *source = source_function_of_macro(given.name, used.kind, location);

	if (given.number)
		caption_of_number(given.number, &source->caption, &caption);
	else if (!caption_compile(scope, given.caption, location, &source->caption, &caption))
		return nullptr;
	if (!selection_takes_macro(*source))
		return nullptr;
	gimple_seq_add_seq(statements, caption.setup);
	gimple_seq_add_stmt(
		statements,
		marker_build({ source, MARKER_ENTERS, true, false, location }, caption));
	gimple_seq_set_location(*statements, location);
	return source;
}
