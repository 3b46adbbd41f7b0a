#include "plugin/functions/thunks.h"

#include "plugin/base/pass.h"

/* Maps the symbol of a lambda's static entry function to the symbol of its operator(). */
static std::map<std::string, std::string> lambdas;

/* Without the suffix of a clone. */
static std::string symbol_of(tree function)
{
	const char *symbol =
		targetm.strip_name_encoding(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(function)));

	return { symbol, strcspn(symbol, ".") };
}

/* Skips an offset of the Itanium ABI: h NUMBER _, or v NUMBER _ NUMBER _. */
static const char *after_offset(const char *at)
{
	for (int numbers = *at == 'v' ? 2 : 1; numbers && at; numbers--)
		if ((at = strchr(at, '_')))
			at++;
	return at;
}

/* A thunk's symbol is _ZT, its offsets, and the rest of its target's symbol. */
static std::string target_symbol(const char *symbol)
{
	if (auto lambda = lambdas.find(symbol); lambda != lambdas.end())
		return lambda->second;
	if (strncmp(symbol, "_ZT", 3) != 0 || !symbol[3] || !strchr("hvc", symbol[3]))
		return "";

	const char *at = after_offset(symbol + 3 + (symbol[3] == 'c'));

	if (at && symbol[3] == 'c')
		at = after_offset(at);
	return at ? "_Z" + std::string(at) : "";
}

/*
 * A thunk's call is in no lexical block. Code that is inlined at such a call loses all its own
 * blocks, and those are what tells which function the code came from.
 */
static void put_call_in_block(cgraph_node *node)
{
	if (!thunk_target_source(node->decl))
		return;
	for (cgraph_edge *call = node->callees; call; call = call->next_callee)
		if (call->call_stmt && !gimple_block(call->call_stmt))
			gimple_set_block(call->call_stmt, DECL_INITIAL(node->decl));
}

static unsigned before_early_inlining(function *current)
{
	put_call_in_block(cgraph_node::get(current->decl));
	return 0;
}

/* The IPA inliner creates most thunks' bodies, and copies code into them only after this event. */
static void before_late_inlining(void *, void *)
{
	cgraph_node *node;

	FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node)
		put_call_in_block(node);
}

void thunks_register()
{
	pass_register(GIMPLE_PASS, "ctrace_thunks", before_early_inlining, PASS_POS_INSERT_BEFORE,
		      "einline");
	callback_register(PLUGIN_ALL_IPA_PASSES_END, before_late_inlining);
}

bool thunks_adopt_lambda_entry(tree function, gimple_seq body)
{
	if (!lang_GNU_CXX() || !DECL_ARTIFICIAL(function) || !is_named(function, "_FUN"))
		return false;
	for (gimple *statement : statements_of(body)) {
		tree callee = function_called_by(statement);

		if (callee && DECL_CONTEXT(callee) == DECL_CONTEXT(function)) {
			lambdas[symbol_of(function)] = symbol_of(callee);
			return true;
		}
	}
	return false;
}

source_function *thunk_target_source(tree function)
{
	if (!lang_GNU_CXX() || !function || TREE_CODE(function) != FUNCTION_DECL ||
	    !DECL_ASSEMBLER_NAME_SET_P(function))
		return nullptr;

	std::string target = target_symbol(symbol_of(function).c_str());
	source_function *source = source_function_named(target);
	/* The complete destructor is often an alias of the base one. */
	size_t variant = target.rfind("D1Ev");

	if (!source && variant != std::string::npos)
		source = source_function_named(target.replace(variant, 2, "D2"));
	return source;
}
