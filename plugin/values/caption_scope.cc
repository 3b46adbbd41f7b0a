#include "plugin/values/caption_scope.h"

#include "plugin/base/pass.h"
#include "plugin/values/advice.h"

#include <ggc.h>

/* A TREE_LIST. GCC's symbol table lacks the variables that are only declared, and unused. */
static tree declared_variables;

static void note_variable(void *gcc_data, void *)
{
	tree variable = static_cast<tree>(gcc_data);

	if (variable && VAR_P(variable) && is_global_var(variable) && !current_function_decl)
		declared_variables = tree_cons(NULL_TREE, variable, declared_variables);
}

void scope_register()
{
	static const ggc_root_tab roots[] = {
		{ &declared_variables, 1, sizeof(tree), gt_ggc_mx_tree_node, gt_pch_nx_tree_node },
		LAST_GGC_ROOT_TAB,
	};

	register_callback(ctrace_plugin_name, PLUGIN_REGISTER_GGC_ROOTS, nullptr,
			  const_cast<ggc_root_tab *>(roots));
	callback_register(PLUGIN_FINISH_DECL, note_variable);
}

caption_scope scope_of_function(tree function, const std::vector<std::string> &prototype)
{
	caption_scope scope = { function, {}, {} };

	for (tree parameter = DECL_ARGUMENTS(function); parameter;
	     parameter = DECL_CHAIN(parameter)) {
		if (DECL_ARTIFICIAL(parameter))
			continue;
		scope.parameters.push_back(parameter);
		scope.names.push_back({ name_of(parameter), parameter });
	}
	if (prototype.size() == scope.parameters.size())
		for (size_t i = 0; i < prototype.size(); i++)
			scope.names.push_back({ prototype[i], scope.parameters[i] });
	return scope;
}

static std::string start_at(object_path *path, tree variable, const std::string &name)
{
	return path_start(path, variable) ? "" : quoted(name) + " has no place in memory";
}

std::string scope_find_parameter(const caption_scope &scope, uint64_t position, object_path *path)
{
	size_t count = scope.parameters.size();

	if (scope.is_outlined)
		return "within an OpenMP block, a parameter goes by its name";
	if (position <= count)
		return start_at(path, scope.parameters[position - 1], std::to_string(position));
	return "the function has " + (count ? "only " + std::to_string(count) : "no") +
	       (count == 1 ? " parameter" : " parameters") + "; a plain " + quoted("#") +
	       " is written " + quoted("##");
}

/* The names of an inline or an anonymous namespace belong to the scope around it. */
static tree visible_scope(tree scope)
{
	while (scope && TREE_CODE(scope) == NAMESPACE_DECL &&
	       (!DECL_NAME(scope) || CXX_NAMESPACE_IS_INLINE(scope)))
		scope = DECL_CONTEXT(scope);
	return !scope || TREE_CODE(scope) == TRANSLATION_UNIT_DECL || is_named(scope, "::")
		       ? NULL_TREE
		       : scope;
}

/* A variable template has no one value, and a template's unused member has no storage. */
static bool can_be_named(tree variable)
{
	if (DECL_ARTIFICIAL(variable) || decl_function_context(variable))
		return false;
	return !lang_hooks.get_innermost_generic_args(variable) ||
	       (TYPE_P(DECL_CONTEXT(variable)) &&
		(!DECL_EXTERNAL(variable) || path_constant_behind(variable)));
}

/* Those of the classes and namespaces around the function, the innermost first. */
static std::vector<tree> global_variables(tree function)
{
	std::vector<tree> all, visible;
	varpool_node *node;

	FOR_EACH_VARIABLE(node)
	all.push_back(node->decl);
	for (tree each = declared_variables; each; each = TREE_CHAIN(each))
		all.push_back(TREE_VALUE(each));
	for (tree scope = function; scope;) {
		scope = visible_scope(get_containing_scope(scope));
		for (tree variable : all)
			if (visible_scope(DECL_CONTEXT(variable)) == scope &&
			    can_be_named(variable))
				visible.push_back(variable);
	}
	return visible;
}

/* A lambda's captures are its closure's members, with two underscores before their names. */
static bool start_at_capture(object_path *path, tree closure, const std::string &name,
			     std::vector<std::string> *names)
{
	path_start(path, closure);
	path_follow_pointer(path);
	for (const member &capture : members_of(path->type))
		if (capture.name.compare(0, 2, "__") == 0)
			names->push_back(capture.name.substr(2));
	return path_enter_member(path, "__" + name);
}

bool scope_returns_nothing(const caption_scope &scope)
{
	return scope.result && VOID_TYPE_P(TREE_TYPE(TREE_TYPE(scope.function)));
}

static std::string start_at_result(const caption_scope &scope, object_path *path)
{
	if (!scope.result)
		return "a region or a mark has no result; only a function's caption can show one";
	if (scope_returns_nothing(scope))
		return "the function returns void, so it has no result";
	if (HAS_MUSTTAIL_CALL(cfun))
		return "the function has a musttail call, after which no result can be read";
	return start_at(path, scope.result, "return");
}

std::string scope_find(const caption_scope &scope, const std::string &name, object_path *path)
{
	if (name == "return")
		return start_at_result(scope, path);

	tree function = scope.function;
	bool has_object = TREE_CODE(TREE_TYPE(function)) == METHOD_TYPE && !scope.is_outlined;
	tree object = has_object ? DECL_ARGUMENTS(function) : NULL_TREE;
	bool is_lambda = object && DECL_LAMBDA_FUNCTION_P(function);
	std::string kind = scope.has_locals ? "variable" : "parameter";
	std::vector<std::string> names, globals;

	for (auto it = scope.names.rbegin(); it != scope.names.rend(); ++it) {
		if (it->name == name)
			return start_at(path, it->value, name);
		names.insert(names.begin(), it->name);
	}
	if (is_lambda && start_at_capture(path, object, name, &names))
		return "";
	if (object && !is_lambda) {
		if (name == "this")
			return start_at(path, object, name);
		if (member_named(members_of(TREE_TYPE(TREE_TYPE(object))), name))
			return quoted(name) + " is not a " + kind + "; did you mean " +
			       quoted("#this->" + name) + "?";
		names.emplace_back("this");
	}
	for (tree variable : global_variables(function)) {
		if (name == name_of(variable))
			return start_at(path, variable, name);
		if (!DECL_IN_SYSTEM_HEADER(variable))
			globals.emplace_back(name_of(variable));
	}
	if (scope.is_outlined)
		return "the OpenMP block uses no variable " + quoted(name) +
		       advice_on_name(name, names, globals);
	return (is_lambda          ? "the lambda has no " + kind + " or capture "
		: scope.has_locals ? "there is no variable "
				   : "the function has no parameter ") +
	       quoted(name) + advice_on_name(name, names, globals);
}
