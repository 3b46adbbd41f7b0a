/*
 * Captions, groups, an alias and a highlight, written both ways. From the project's root:
 *
 *	gcc -O2 -fplugin=build/ctrace.so -Iruntime/include examples/annotations.c -o annotations
 *	build/ctrace record ./annotations
 *	build/ctrace replay
 *	build/ctrace report --by=group
 */
#include <ctrace.h>
#include <stdio.h>

enum access {
	READ,
	WRITE
};

struct table {
	const char *name;
	const long *keys;
	int count;
};

/** @ProfileSkip */
static int same_key(long a, long b)
{
	return a == b;
}

/**
 * Returns the row with this key, or -1.
 *
 * @ProfileGroup("database", "io")
 * @ProfileCaption("find row #key in #table->name")
 * @ProfileAlias("find")
 */
static int db_find_by_key(const struct table *table, long key)
{
	for (int row = 0; row < table->count; row++)
		if (same_key(table->keys[row], key))
			return row;
	return -1;
}

CTRACE_GROUP("database")
CTRACE_CAPTION("lock #1->name to #2 within #seconds s")
static void lock(const struct table *table, enum access access, double seconds)
{
	printf("locked %s for %s, %g s\n", table->name, access == READ ? "reading" : "writing",
	       seconds);
}

/// @ProfileCaption("order ###id")
/// @ProfileHighlight
static void place_order(int id, const struct table *users, long user)
{
	lock(users, id % 2 ? WRITE : READ, 0.25);
	printf("order %d: row %d\n", id, db_find_by_key(users, user));
}

int main(void)
{
	static const long keys[] = { 7, 19, 42 };
	const struct table users = { "users", keys, 3 };

	place_order(1, &users, 42);
	place_order(2, &users, 5);
	return 0;
}
