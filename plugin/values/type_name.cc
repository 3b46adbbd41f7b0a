#include "plugin/values/inspect.h"

static std::string joined(const std::string &left, const std::string &right)
{
	return left.empty() || right.empty() || right[0] == '[' ? left + right : left + ' ' + right;
}

static std::string qualifiers(tree type)
{
	return joined(TYPE_READONLY(type) ? "const" : "", TYPE_VOLATILE(type) ? "volatile" : "");
}

static std::string keyword(tree type)
{
	switch (TREE_CODE(type)) {
	case RECORD_TYPE:
		return "struct";
	case UNION_TYPE:
		return "union";
	case ENUMERAL_TYPE:
		return "enum";
	default:
		return "";
	}
}

/* In C, a tag is a bare identifier. The front end prints every other name. */
static std::string own_name(tree type)
{
	tree name = TYPE_NAME(type);

	if (name && TREE_CODE(name) == IDENTIFIER_NODE)
		return joined(keyword(type), IDENTIFIER_POINTER(name));
	if (!name || !DECL_NAME(name))
		return joined(keyword(type), "(anonymous)");
	/* Verbosity 2 shows a template's arguments, but would expand a typedef. */
	return lang_hooks.decl_printable_name(name, DECL_ORIGINAL_TYPE(name) ? 1 : 2);
}

static std::string parameters(tree function)
{
	std::string list;

	for (tree each = TYPE_ARG_TYPES(function); each && !VOID_TYPE_P(TREE_VALUE(each));
	     each = TREE_CHAIN(each))
		list += (list.empty() ? "" : ", ") + type_name(TREE_VALUE(each));
	return '(' + list + (stdarg_p(function) ? ", ...)" : ")");
}

static std::string length(tree array)
{
	tree last = TYPE_DOMAIN(array) ? TYPE_MAX_VALUE(TYPE_DOMAIN(array)) : NULL_TREE;

	return last && tree_fits_uhwi_p(last) ? std::to_string(tree_to_uhwi(last) + 1) : "";
}

/* `inner` is the declarator so far, such as `*` or `[3]`. */
static std::string spell(tree type, const std::string &inner)
{
	bool binds_loosely = inner[0] == '*' || inner[0] == '&';
	std::string grouped = binds_loosely ? '(' + inner + ')' : inner;

	switch (TYPE_NAME(type) ? TYPE_DECL : TREE_CODE(type)) {
	case POINTER_TYPE:
		return spell(TREE_TYPE(type), '*' + joined(qualifiers(type), inner));
	case REFERENCE_TYPE:
		return spell(TREE_TYPE(type), (TYPE_REF_IS_RVALUE(type) ? "&&" : "&") + inner);
	case ARRAY_TYPE:
		return spell(TREE_TYPE(type), grouped + '[' + length(type) + ']');
	case FUNCTION_TYPE:
	case METHOD_TYPE:
		return spell(TREE_TYPE(type), grouped + parameters(type));
	default:
		return joined(joined(qualifiers(type), own_name(type)), inner);
	}
}

std::string type_name(tree type)
{
	return spell(type, "");
}
