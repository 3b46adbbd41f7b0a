#include "plugin/base/names.h"

/* The compiler exports libiberty's demangler, but does not install its header. */
extern "C" char *cplus_demangle_v3(const char *mangled, int options);

/* The C++ front end's only mangling function without side effects. Other front ends lack it. */
extern tree mangle_thunk(tree function, int adjusts_this, tree fixed, tree virtual_offset,
			 tree thunk) __attribute__((weak));

constexpr int DEMANGLE_BARE = 0;
constexpr int DEMANGLE_WITH_PARAMETERS = 3;
constexpr int PRINT_QUALIFIED_NAME = 1;
constexpr int PRINT_DECLARATION = 2;

/* Returns "" for a symbol that is not C++. */
static std::string demangle(const char *symbol, int style)
{
	char *text = strncmp(symbol, "_Z", 2) == 0 ? cplus_demangle_v3(symbol, style) : nullptr;
	std::string name = text ? text : "";

	free(text);
	return name;
}

/* Mangles the name again without its C++20 module, which GCC 12 and older cannot demangle. */
static std::string symbol_outside_modules(tree function)
{
	const char thunk_prefix[] = "_ZTh0_";
	int had_modules = flag_modules;

	flag_modules = 0;

	std::string thunk =
		IDENTIFIER_POINTER(mangle_thunk(function, 1, size_zero_node, NULL_TREE, NULL_TREE));

	flag_modules = had_modules;
	return "_Z" + thunk.substr(strlen(thunk_prefix));
}

/* In the form that gdb uses: module::procedure::contained. */
static std::string fortran_name(tree declaration)
{
	tree scope = DECL_CONTEXT(declaration);
	std::string name = IDENTIFIER_POINTER(DECL_NAME(declaration));

	if (scope && (TREE_CODE(scope) == NAMESPACE_DECL || TREE_CODE(scope) == FUNCTION_DECL))
		return fortran_name(scope) + "::" + name;
	return name;
}

/* An OpenMP body has no scope, and is named after its procedure's symbol: MAIN__._omp_fn.0. */
static std::string fortran_function_name(tree function, const std::string &symbol)
{
	static std::map<std::string, std::string> by_symbol;
	size_t suffix = symbol.find("._omp_");
	auto host = by_symbol.find(symbol.substr(0, suffix));

	if (suffix != std::string::npos && host != by_symbol.end())
		return host->second + symbol.substr(suffix);
	return by_symbol[symbol] = fortran_name(function);
}

static uint32_t nonzero_hash(const char *text)
{
	return MAX(iterative_hash(text, strlen(text), 0), 1U);
}

function_names names_of(tree function)
{
	const char *symbol =
		targetm.strip_name_encoding(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(function)));
	function_names names = { symbol, demangle(symbol, DEMANGLE_WITH_PARAMETERS),
				 demangle(symbol, DEMANGLE_BARE), 0 };

	if (names.name.empty() && lang_GNU_CXX() && flag_modules && strncmp(symbol, "_Z", 2) == 0 &&
	    !strchr("GT", symbol[2]) && !strchr(symbol, '.')) {
		std::string plain = symbol_outside_modules(function);

		names.name = demangle(plain.c_str(), DEMANGLE_WITH_PARAMETERS);
		names.bare_name = demangle(plain.c_str(), DEMANGLE_BARE);
	}
	/* The demangler gives up on very long symbols, and on conversion templates. */
	if (names.name.empty() && lang_GNU_CXX() && strncmp(symbol, "_Z", 2) == 0) {
		names.name = lang_hooks.decl_printable_name(function, PRINT_DECLARATION);
		names.bare_name = lang_hooks.decl_printable_name(function, PRINT_QUALIFIED_NAME);
	}
	/* C++ hashes the bare name: a call may name one constructor variant and run another. */
	names.hash = nonzero_hash(names.name.empty() ? symbol : names.bare_name.c_str());
	if (names.name.empty()) {
		tree name = DECL_NAME(function);

		if (name && lang_GNU_Fortran())
			names.name = fortran_function_name(function, symbol);
		else
			names.name = name ? IDENTIFIER_POINTER(name) : symbol;
		names.bare_name = names.name;
	}
	/* Functions that GCC generates, such as a coroutine's body, differ only in their suffix. */
	if (const char *suffix = strchr(symbol, '.');
	    suffix && symbol[0] == '_' && symbol[1] == 'Z')
		names.bare_name += suffix;
	return names;
}

uint32_t symbol_hash(const char *symbol)
{
	return nonzero_hash(targetm.strip_name_encoding(symbol));
}
