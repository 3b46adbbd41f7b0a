/*
 * ctrace.so: loads the passes that were built for the running compiler. It uses none of GCC's
 * symbols, so every version and front end can load it and get a clear message about a mismatch.
 */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

/* GCC's plugin_gcc_version, whose header is C++. Its layout has never changed. */
struct compiler {
	const char *version;
	const char *date;
	const char *phase;
	const char *revision;
	const char *configuration;
};

static const struct build {
	const char *version;
	const char *date;
	const char *target;
	const char *file;
	const char *driver;
} builds[] = {
#include "builds.inc"
	{ 0 },
};

EXPORTED int plugin_is_GPL_compatible;

/* Only the configure line tells a cross compiler from a native one. The name ends at a space. */
static const char *target_of(const struct compiler *compiler)
{
	static const char option[] = " --target=";
	const char *found = strstr(compiler->configuration, option);

	return found ? found + strlen(option) : "";
}

/* GCC's own check compares the whole configure line, but conda rewrites the paths in that. */
static bool serves(const struct build *build, const struct compiler *compiler)
{
	const char *target = target_of(compiler);

	return strcmp(build->version, compiler->version) == 0 &&
	       strcmp(build->date, compiler->date) == 0 &&
	       strlen(build->target) == strcspn(target, " ") &&
	       strncmp(build->target, target, strlen(build->target)) == 0;
}

static void list_compiler(const char *role, const char *version, const char *date,
			  const char *target)
{
	fprintf(stderr, "  %-14s GCC %s (%s)%s%.*s\n", role, version, date, *target ? " for " : "",
		(int)strcspn(target, " "), target);
}

static void print_inside_quotes(const char *text)
{
	for (; *text; text++)
		if (*text == '\'')
			fputs("'\\''", stderr);
		else
			fputc(*text, stderr);
}

static int refuse(const struct compiler *compiler)
{
	/* The driver passes on the name that it was run by. */
	const char *driver = getenv("COLLECT_GCC");

	fputs("ctrace: the plugin was not built for this compiler.\n", stderr);
	list_compiler("this compiler:", compiler->version, compiler->date, target_of(compiler));
	for (const struct build *build = builds; build->file; build++)
		list_compiler("built for:", build->version, build->date, build->target);
	fputs("To add it, run this in ctrace's sources, and install again:\n"
	      "  cmake -B build -DCTRACE_COMPILERS='",
	      stderr);
	for (const struct build *build = builds; build->file; build++) {
		print_inside_quotes(build->driver);
		fputc(';', stderr);
	}
	print_inside_quotes(driver ? driver : "PATH/TO/gcc");
	fputs("' && cmake --build build\n", stderr);
	return 1;
}

/* Returns NULL, with errno set, on failure. */
static char *path_beside_loader(const char *file)
{
	Dl_info self;
	/* GCC may have opened this file through a symbolic link. */
	char *own = dladdr(builds, &self) ? realpath(self.dli_fname, NULL) : NULL;
	char *path = NULL;

	if (own && asprintf(&path, "%.*s/%s", (int)(strrchr(own, '/') - own), own, file) < 0)
		path = NULL;
	free(own);
	return path;
}

EXPORTED int plugin_init(void *arguments, const struct compiler *compiler)
{
	const struct build *build = builds;

	while (build->file && !serves(build, compiler))
		build++;
	if (!build->file)
		return refuse(compiler);

	char *path = path_beside_loader(build->file);

	if (!path) {
		perror("ctrace: cannot find the plugin's folder");
		return 1;
	}

	void *passes = dlopen(path, RTLD_NOW);
	int (*start)(void *) = passes ? dlsym(passes, "ctrace_passes_start") : NULL;

	free(path);
	if (!start) {
		fprintf(stderr,
			"ctrace: cannot load the passes for GCC %s: %s\n"
			"Build and install ctrace again.\n",
			compiler->version, dlerror());
		return 1;
	}
	return start(arguments);
}
