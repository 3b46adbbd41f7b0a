#include "plugin/values/members.h"

const member *member_named(const std::vector<member> &members, const std::string &name)
{
	for (const member &it : members)
		if (it.name == name)
			return &it;
	return nullptr;
}

static HOST_WIDE_INT add_offsets(HOST_WIDE_INT outer, HOST_WIDE_INT inner)
{
	return outer < 0 || inner < 0 ? -1 : outer + inner;
}

static void add_own_members(tree type, HOST_WIDE_INT base, std::vector<member> *members)
{
	for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field)) {
		if (TREE_CODE(field) != FIELD_DECL || !DECL_FIELD_OFFSET(field))
			continue;

		bool is_fixed = tree_fits_shwi_p(DECL_FIELD_OFFSET(field));
		HOST_WIDE_INT offset = add_offsets(base, is_fixed ? int_bit_position(field) : -1);

		/* A base class is an unnamed, artificial field. */
		if (DECL_NAME(field))
			members->push_back({ name_of(field), field, offset, false });
		else if (RECORD_OR_UNION_TYPE_P(TREE_TYPE(field)) && !DECL_ARTIFICIAL(field))
			add_own_members(TREE_TYPE(field), offset, members);
	}
}

std::vector<member> members_of(tree type)
{
	std::vector<member> members;

	if (!RECORD_OR_UNION_TYPE_P(type))
		return members;
	type = TYPE_MAIN_VARIANT(type);
	add_own_members(type, 0, &members);

	size_t own_count = members.size();
	tree bases = TYPE_BINFO(type);

	for (unsigned i = 0; bases && i < BINFO_N_BASE_BINFOS(bases); i++) {
		tree base = BINFO_BASE_BINFO(bases, i);
		HOST_WIDE_INT offset = BINFO_VIRTUAL_P(base)
					       ? -1
					       : tree_to_shwi(BINFO_OFFSET(base)) * BITS_PER_UNIT;

		for (member inherited : members_of(BINFO_TYPE(base))) {
			const member *rival = member_named(members, inherited.name);

			inherited.bit_offset = add_offsets(offset, inherited.bit_offset);
			if (!rival)
				members.push_back(inherited);
			else if (size_t index = rival - members.data(); index >= own_count)
				members[index].ambiguous = true;
		}
	}
	return members;
}

bool is_standard_class(tree type, const char *name)
{
	tree declaration = TYPE_NAME(TYPE_MAIN_VARIANT(type));
	tree outermost = NULL_TREE;

	if (TREE_CODE(type) != RECORD_TYPE || !is_named(declaration, name))
		return false;
	for (tree scope = DECL_CONTEXT(declaration); scope && TREE_CODE(scope) == NAMESPACE_DECL;
	     scope = DECL_CONTEXT(scope))
		outermost = scope;
	return is_named(outermost, "std");
}
