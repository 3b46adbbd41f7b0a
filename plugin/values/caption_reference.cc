#include "plugin/values/caption_reference.h"

extern "C" {
#include "common/base/suggest.h"
}

#include <intl.h>

enum {
	MAX_LISTED_NAMES = 12
};

std::string quoted(const std::string &text)
{
	return open_quote + text + close_quote;
}

static std::string text_of(caption_span span)
{
	return { span.start, span.length };
}

/* The end of a message about a name that is not among `names`. */
static std::string advice(const std::string &typed, const std::vector<std::string> &names)
{
	suggestion closest = { typed.c_str(), nullptr, 0 };
	std::string list;
	unsigned count = 0;

	for (const std::string &name : names) {
		if (name.empty() || name.find_first_of(".# ") != std::string::npos)
			continue;
		if (name.compare(0, typed.size(), typed) == 0 && name[typed.size()] & 0x80)
			return "; a name such as " + quoted(name) +
			       " needs braces: " + quoted("#{...}");
		suggestion_offer(&closest, name.c_str());
		if (++count <= MAX_LISTED_NAMES)
			list += (list.empty() ? "" : ", ") + quoted(name);
	}
	if (closest.best)
		return "; did you mean " + quoted(closest.best) + "?";
	return list.empty()
		       ? ""
		       : "; the choices are " + list + (count > MAX_LISTED_NAMES ? ", ..." : "");
}

void path_follow_pointer(object_path *path)
{
	path->bit_offsets.push_back(0);
	path->type = TREE_TYPE(path->type);
}

static void follow_references(object_path *path)
{
	while (TREE_CODE(path->type) == REFERENCE_TYPE)
		path_follow_pointer(path);
}

void path_enter(object_path *path, const member &it)
{
	tree declared_type = DECL_BIT_FIELD_TYPE(it.field);

	path->bit_offsets.back() += it.bit_offset;
	path->type = declared_type ? declared_type : TREE_TYPE(it.field);
	path->bits =
		declared_type
			? std::min<HOST_WIDE_INT>(tree_to_shwi(DECL_SIZE(it.field)),
						  int_size_in_bytes(declared_type) * BITS_PER_UNIT)
			: 0;
	follow_references(path);
}

bool path_enter_member(object_path *path, const char *name)
{
	std::vector<member> members = members_of(path->type);
	const member *found = member_named(members, name);

	if (!found || found->bit_offset < 0)
		return false;
	path_enter(path, *found);
	return true;
}

void path_enter_smart_pointer(object_path *path)
{
	object_path inner = *path;

	if (is_standard_class(path->type, "shared_ptr"))
		path_enter_member(&inner, "_M_ptr");
	/* unique_ptr holds a tuple, in which the pointer and the deleter have the same name. */
	if (is_standard_class(path->type, "unique_ptr") && path_enter_member(&inner, "_M_t") &&
	    path_enter_member(&inner, "_M_t")) {
		tree tuple = TYPE_BINFO(TYPE_MAIN_VARIANT(inner.type));

		while (tuple && BINFO_N_BASE_BINFOS(tuple))
			tuple = BINFO_BASE_BINFO(tuple, BINFO_N_BASE_BINFOS(tuple) - 1);
		if (tuple) {
			inner.type = BINFO_TYPE(tuple);
			inner.bit_offsets.back() +=
				tree_to_shwi(BINFO_OFFSET(tuple)) * BITS_PER_UNIT;
			path_enter_member(&inner, "_M_head_impl");
		}
	}
	if (TREE_CODE(inner.type) == POINTER_TYPE)
		*path = inner;
}

static void start_at(object_path *path, tree parameter)
{
	path->parameter = parameter;
	path->type = TREE_TYPE(parameter);
	follow_references(path);
}

/* A lambda's captures are its closure's members, with two underscores before their names. */
static bool start_at_capture(object_path *path, tree closure, const std::string &name,
			     std::vector<std::string> *names)
{
	start_at(path, closure);
	path_follow_pointer(path);
	for (const member &capture : members_of(path->type))
		if (capture.name.compare(0, 2, "__") == 0)
			names->push_back(capture.name.substr(2));
	return path_enter_member(path, ("__" + name).c_str());
}

static std::string start_at_parameter(tree function, const annotations &notes,
				      const caption_piece &reference, object_path *path)
{
	std::string name = text_of(reference.names[0]);
	std::vector<tree> parameters;
	std::vector<std::string> names;
	tree object = TREE_CODE(TREE_TYPE(function)) == METHOD_TYPE ? DECL_ARGUMENTS(function)
								    : NULL_TREE;

	for (tree parameter = DECL_ARGUMENTS(function); parameter;
	     parameter = DECL_CHAIN(parameter))
		if (!DECL_ARTIFICIAL(parameter))
			parameters.push_back(parameter);
	if (reference.position > parameters.size())
		return "the function has " +
		       (parameters.empty() ? "no" : "only " + std::to_string(parameters.size())) +
		       (parameters.size() == 1 ? " parameter" : " parameters") + "; a plain " +
		       quoted("#") + " is written " + quoted("##");
	if (reference.position) {
		start_at(path, parameters[reference.position - 1]);
		return "";
	}

	/* The annotated prototype's names come first, in case the definition has different ones. */
	if (notes.caption_parameters.size() == parameters.size())
		names = notes.caption_parameters;
	for (tree parameter : parameters)
		names.emplace_back(name_of(parameter));
	for (size_t i = 0; i < names.size(); i++) {
		if (names[i] == name) {
			start_at(path, parameters[i % parameters.size()]);
			return "";
		}
	}
	names.resize(parameters.size());

	if (object && DECL_LAMBDA_FUNCTION_P(function)) {
		if (start_at_capture(path, object, name, &names))
			return "";
		return "the lambda has no parameter or capture " + quoted(name) +
		       advice(name, names);
	}
	if (object) {
		start_at(path, object);
		if (name == "this")
			return "";
		if (member_named(members_of(TREE_TYPE(path->type)), name))
			return quoted(name) + " is not a parameter; did you mean " +
			       quoted("#this->" + name) + "?";
		names.emplace_back("this");
	}
	return "the function has no parameter " + quoted(name) + advice(name, names);
}

/* `.` and `->` mean the same here, so that one caption serves a template's every instance. */
static std::string resolve_member(object_path *path, const std::string &so_far,
				  const std::string &name)
{
	path_enter_smart_pointer(path);
	if (TREE_CODE(path->type) == POINTER_TYPE)
		path_follow_pointer(path);
	else if (TREE_CODE(path->type) == ARRAY_TYPE)
		path->type = TREE_TYPE(path->type);

	if (!RECORD_OR_UNION_TYPE_P(path->type))
		return quoted(so_far) + " has no members; to end the reference there, write " +
		       quoted("#{" + so_far + "}");
	if (!COMPLETE_TYPE_P(path->type))
		return "the structure behind " + quoted(so_far) + " is not defined in this file";

	std::vector<member> members = members_of(path->type);
	const member *found = member_named(members, name);

	if (!found) {
		std::vector<std::string> names;

		for (const member &it : members)
			names.push_back(it.name);
		return quoted(so_far) + " has no data member " + quoted(name) + advice(name, names);
	}
	if (found->bit_offset < 0)
		return quoted(name) +
		       " has no fixed offset: it is in a virtual base, or follows an "
		       "array of variable length";
	if (found->ambiguous)
		return "more than one base class has a member " + quoted(name);
	path_enter(path, *found);
	return "";
}

std::string reference_resolve(tree function, const annotations &notes,
			      const caption_piece &reference, object_path *path)
{
	std::string problem = start_at_parameter(function, notes, reference, path);

	for (size_t i = 1; i < reference.name_count && problem.empty(); i++) {
		const caption_span &last = reference.names[i - 1];

		problem =
			resolve_member(path, { reference.names[0].start, last.start + last.length },
				       text_of(reference.names[i]));
	}
	return problem;
}
