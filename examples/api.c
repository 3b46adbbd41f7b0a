/*
 * A program that profiles a part of itself. From the project's root:
 *
 *	gcc -O2 -fplugin=build/ctrace.so -Iruntime/include examples/api.c -o api \
 *	    -Lbuild -Wl,-rpath,"$PWD/build" -lctrace -lctrace-memory
 *	./api [TIMELINE.json]
 */
#include <ctrace.h>
#include <stdlib.h>
#include <string.h>

struct user {
	long id;
	char *name;
	int scores[3];
};

CTRACE_CAPTION("copy #name")
static char *copy_name(const char *name)
{
	return strdup(name);
}

CTRACE_GROUP("database")
CTRACE_CAPTION("load user #id")
static struct user *load_user(long id, const char *name)
{
	struct user *user = malloc(sizeof *user);

	if (!user)
		abort();
	*user = (struct user){ id, copy_name(name), { 7, 19, 42 } };
	CTRACE_INSPECT("user", *user);
	return user;
}

CTRACE_CAPTION("drop #user->name")
static void drop_user(struct user *user)
{
	free(user->name);
	free(user);
}

static int check(int result, const char *what)
{
	if (result < 0)
		fprintf(stderr, "%s: %s\n", what, strerror(-result));
	return result < 0;
}

int main(int argc, char **argv)
{
	int started = ctrace_start(CTRACE_FLAG_ALL);

	if (started < 0)
		return check(started, "ctrace_start");

	struct user *kept = load_user(1, "Ada");

	drop_user(load_user(2, "Grace"));
	ctrace_end();
	drop_user(kept);

	struct ctrace_profile *profile = ctrace_dump();

	if (!profile) {
		perror("ctrace_dump");
		return 1;
	}
	for (size_t i = 0; i < profile->count; i++) {
		const struct ctrace_entry *call = &profile->stack[i];

		if (call->level == 1 && call->bytes > 0)
			printf("%s:%d: \"%s\" kept %ld bytes\n", call->file, call->lineno,
			       call->caption, call->bytes);
	}
	ctrace_profile_free(profile);
	return check(ctrace_print(stdout), "ctrace_print") ||
	       check(ctrace_json(stdout), "ctrace_json") ||
	       (argc > 1 && check(ctrace_trace_event_json(argv[1]), argv[1]));
}
