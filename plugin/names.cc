#include "plugin/names.h"

/* The compiler exports libiberty's demangler, but does not install its header. */
extern "C" char *cplus_demangle_v3(const char *mangled, int options);

namespace
{

enum {
	DEMANGLE_BARE = 0,
	DEMANGLE_WITH_PARAMETERS = 3
};

/* Returns nothing for a symbol that is not C++. */
std::string demangle(const char *symbol, int style)
{
	char *text = strncmp(symbol, "_Z", 2) == 0 ? cplus_demangle_v3(symbol, style) : nullptr;
	std::string name = text ? text : "";

	free(text);
	return name;
}

uint32_t nonzero_hash(const char *text)
{
	return MAX(iterative_hash(text, strlen(text), 0), 1U);
}

} // namespace

function_names names_of(tree function)
{
	const char *symbol =
		targetm.strip_name_encoding(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(function)));
	function_names names = { symbol, demangle(symbol, DEMANGLE_WITH_PARAMETERS),
				 demangle(symbol, DEMANGLE_BARE), 0 };

	/* Not the symbol in C++: callers name one of a constructor's, and reach another. */
	names.hash = nonzero_hash(names.name.empty() ? symbol : names.bare_name.c_str());
	if (names.name.empty()) {
		tree name = DECL_NAME(function);

		names.name = name ? IDENTIFIER_POINTER(name) : symbol;
		names.bare_name = names.name;
	}
	/* The compiler's own functions, such as a coroutine's body, differ by a suffix alone. */
	if (const char *suffix = strchr(symbol, '.');
	    suffix && symbol[0] == '_' && symbol[1] == 'Z')
		names.bare_name += suffix;
	return names;
}

uint32_t symbol_hash(const char *symbol)
{
	return nonzero_hash(targetm.strip_name_encoding(symbol));
}
