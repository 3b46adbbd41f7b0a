#include "plugin/values/advice.h"

#include "plugin/values/standard_classes.h"

extern "C" {
#include "common/base/suggest.h"
}

enum {
	MAX_LISTED_NAMES = 12
};

std::string advice_on_name(const std::string &typed, const std::vector<std::string> &names,
			   const std::vector<std::string> &others)
{
	suggestion closest = { typed.c_str(), nullptr, 0 };
	std::set<std::string> listed;
	std::string list;

	for (const std::string &name : names) {
		if (name.empty() || name.find_first_of(".# ") != std::string::npos)
			continue;
		if (name.compare(0, typed.size(), typed) == 0 && name[typed.size()] & 0x80)
			return "; a name such as " + quoted(name) +
			       " needs braces: " + quoted("#{...}");
		suggestion_offer(&closest, name.c_str());
		if (listed.insert(name).second && listed.size() <= MAX_LISTED_NAMES)
			list += (list.empty() ? "" : ", ") + quoted(name);
	}
	for (const std::string &name : others)
		suggestion_offer(&closest, name.c_str());
	if (closest.best)
		return "; did you mean " + quoted(closest.best) + "?";
	return list.empty() ? ""
			    : "; the choices are " + list +
				      (listed.size() > MAX_LISTED_NAMES ? ", ..." : "");
}

std::string advice_on_instance(tree type)
{
	if (!RECORD_OR_UNION_TYPE_P(type) || COMPLETE_TYPE_P(type) ||
	    !lang_hooks.get_innermost_generic_args(TYPE_MAIN_VARIANT(type)))
		return "";
	return "nothing in this file uses this instance of a template, so its members are "
	       "unknown; " +
	       quoted("sizeof") + " counts as a use";
}

/* Suggests only numbers: a `char *` member may have no terminator, and would be read too far. */
std::string advice_on_type(tree type)
{
	std::vector<member> members = members_of(type);
	auto is_number = [](const member &it) {
		return INTEGRAL_TYPE_P(TREE_TYPE(it.field)) ||
		       SCALAR_FLOAT_TYPE_P(TREE_TYPE(it.field));
	};
	auto is_public = [](const member &it) { return it.name[0] != '_'; };
	auto safe = std::find_if(members.begin(), members.end(),
				 [&](const member &it) { return is_public(it) && is_number(it); });

	if (std::string unused = advice_on_instance(type); !unused.empty())
		return unused;
	if (TREE_CODE(type) == ARRAY_TYPE)
		return "a whole array cannot be shown; name an element, such as " + quoted("[0]");
	if (!standard_size({ type, integer_zero_node }).empty())
		return "a whole container cannot be shown; add " + quoted(".size()");
	if (safe != members.end())
		return "a whole structure cannot be shown; name a member, such as " +
		       quoted(safe->name);
	if (std::any_of(members.begin(), members.end(), is_public))
		return "a whole structure cannot be shown; name a member. Text is read up to a "
		       "zero byte, unless it is given a length, as in " +
		       quoted("#{key.data:text(key.size)}");
	return "a value of this type cannot be shown";
}
