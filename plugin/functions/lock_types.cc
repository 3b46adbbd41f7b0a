#include "plugin/functions/lock_types.h"

#include "common/format/glob.h"

enum {
	MAX_NESTING = 6
};

enum lock_part {
	HOLDS_MUTEX = 1 << 0,
	HOLDS_CONDITION = 1 << 1,
	HOLDS_SEMAPHORE = 1 << 2,
	POINTS_TO_LOCK = 1 << 3,
};

static const char *name_text(tree name)
{
	if (!name)
		return "";
	return TREE_CODE(name) == IDENTIFIER_NODE ? IDENTIFIER_POINTER(name) : name_of(name);
}

std::string type_own_name(tree type)
{
	const char *name = "";

	/* A struct without a tag has only a typedef's name. C++ calls it "._anon_0". */
	for (type = TYPE_MAIN_VARIANT(type); type && !ISIDST(*name); type = TYPE_NEXT_VARIANT(type))
		name = name_text(TYPE_NAME(type));
	return ISIDST(*name) ? name : "";
}

static unsigned parts_by_name(tree type)
{
	static const std::map<std::string, unsigned> known = {
		{ "pthread_mutex_t", HOLDS_MUTEX },
		{ "mtx_t", HOLDS_MUTEX },
		{ "pthread_rwlock_t", HOLDS_MUTEX },
		{ "pthread_cond_t", HOLDS_CONDITION },
		{ "cnd_t", HOLDS_CONDITION },
		{ "sem_t", HOLDS_SEMAPHORE },
		{ "counting_semaphore", HOLDS_SEMAPHORE },
		{ "latch", HOLDS_CONDITION },
		{ "barrier", HOLDS_CONDITION },
	};

	/* A typedef makes a variant, and an expression's type may be any of them. */
	for (type = TYPE_MAIN_VARIANT(type); type; type = TYPE_NEXT_VARIANT(type)) {
		tree name = TYPE_NAME(type);
		auto found = known.find(name_text(name));

		if (found != known.end() && DECL_P(name) && DECL_IN_SYSTEM_HEADER(name))
			return found->second;
	}
	return 0;
}

/* Such a class may keep an owner, a name or statistics beside its lock. */
static bool is_named_like_a_lock(tree type)
{
	std::string name = type_own_name(type);

	for (const char *glob :
	     { "*[Mm]utex", "*mutex_[st]", "*Lock", "*_lock", "*Guard", "*CondVar" })
		if (glob_matches(glob, name.c_str()))
			return true;
	return false;
}

/* Returns 0 unless the type is a lock. */
static unsigned parts_of(tree type, int nesting)
{
	static std::map<unsigned, unsigned> known;

	if (!RECORD_OR_UNION_TYPE_P(type) || nesting > MAX_NESTING)
		return 0;

	/* A class that points to itself finds 0 here. */
	auto [entry, is_new] = known.try_emplace(TYPE_UID(TYPE_MAIN_VARIANT(type)));
	unsigned parts = 0, locks = 0, others = 0;

	if (!is_new || (entry->second = parts_by_name(type)))
		return entry->second;
	for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field)) {
		if (TREE_CODE(field) != FIELD_DECL)
			continue;

		tree member = TREE_TYPE(field);
		unsigned own = !POINTER_TYPE_P(member) ? parts_of(member, nesting + 1)
			       : parts_of(TREE_TYPE(member), nesting + 1) ? unsigned(POINTS_TO_LOCK)
									  : 0;

		parts |= own;
		locks += (own & ~POINTS_TO_LOCK) != 0;
		others += !own && TREE_CODE(member) != BOOLEAN_TYPE && !DECL_ARTIFICIAL(field);
	}

	tree declaration = TYPE_STUB_DECL(TYPE_MAIN_VARIANT(type));
	bool is_standard = lang_GNU_CXX() && declaration && DECL_IN_SYSTEM_HEADER(declaration);

	if (is_standard || is_named_like_a_lock(type) || (locks <= 1 && !others))
		entry->second = parts;
	return entry->second;
}

bool type_is_lock(tree type)
{
	return parts_of(type, 0);
}

bool type_is_guard(tree type)
{
	return parts_of(type, 0) == POINTS_TO_LOCK;
}

bool type_is_plain_lock(tree type)
{
	return parts_of(type, 0) == HOLDS_MUTEX;
}

bool type_is_semaphore(tree type)
{
	return parts_of(type, 0) == HOLDS_SEMAPHORE;
}
