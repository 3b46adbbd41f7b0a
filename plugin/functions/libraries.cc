#include "plugin/functions/libraries.h"

#include <calls.h>
#include <dlfcn.h>
#include <gnu/lib-names.h>

#include "common/format/glob.h"
#include "plugin/base/options.h"

static bool begins_with(const std::string &text, const char *prefix)
{
	return text.rfind(prefix, 0) == 0;
}

/* Sanitizers and profilers add these calls, and the program would not make them otherwise. */
static bool is_instrumentation(const std::string &symbol)
{
	for (const char *prefix :
	     { "__asan_", "__hwasan_", "__tsan_", "__ubsan_", "__sanitizer_", "__gcov",
	       "__cyg_profile_", "__stack_chk_", "__ctrace", "ctrace_" })
		if (begins_with(symbol, prefix))
			return true;
	return false;
}

static bool is_in_library(tree function)
{
	return DECL_EXTERNAL(function) &&
	       (is_declared_by_system(function) ||
		(DECL_ARTIFICIAL(function) && !source_function_of(function) &&
		 !TYPE_P(DECL_CONTEXT(function) ?: function))) &&
	       !has_attribute(function, "no_caller_saved_registers");
}

/* Headers reach read() through __read_alias(), __builtin_read() or __read_chk(). */
static std::string name_as_typed(const function_names &names)
{
	if (!begins_with(names.name, "__"))
		return names.name;
	if (glob_matches("__*_alias", names.name.c_str()))
		return names.name.substr(2, names.name.rfind('_') - 2);
	if (glob_matches("__*_chk", names.symbol.c_str()))
		return names.symbol.substr(2, names.symbol.rfind('_') - 2);
	return names.symbol;
}

static source_function *describe(tree function)
{
	function_names names = names_of(function);
	tree scope = DECL_CONTEXT(function);

	if (!begins_with(names.symbol, "_Z"))
		names.name = names.bare_name = name_as_typed(names);
	/* An exception goes on through _Unwind_Resume() after the function's exit probe. */
	if (is_instrumentation(names.symbol) || names.symbol == "_Unwind_Resume" ||
	    names_match(options.exclude, { names.name.c_str(), names.bare_name.c_str(),
					   names.symbol.c_str(), "", 0 }))
		return nullptr;

	auto *library = new source_function;

	library->names = names;
	library->line = 0;
	library->flags = CTRACE_FUNCTION_LIBRARY |
			 (scope && RECORD_OR_UNION_TYPE_P(scope) ? CTRACE_FUNCTION_MEMBER : 0);
	return library;
}

const source_function *library_function_of(tree function)
{
	static std::map<unsigned, const source_function *> known;

	if (options.no_library_calls || !function || !is_in_library(function))
		return nullptr;

	auto [entry, is_new] = known.try_emplace(DECL_UID(function));

	if (is_new)
		entry->second = describe(function);
	return entry->second;
}

static bool are_alike(tree a, tree b)
{
	if (!POINTER_TYPE_P(a) || !POINTER_TYPE_P(b))
		return TYPE_MODE(a) == TYPE_MODE(b) && POINTER_TYPE_P(a) == POINTER_TYPE_P(b);
	return VOID_TYPE_P(TREE_TYPE(a)) || VOID_TYPE_P(TREE_TYPE(b)) ||
	       TREE_CODE(TREE_TYPE(a)) == TREE_CODE(TREE_TYPE(b));
}

/* Programs cast such pointers freely, so this is lenient. */
static bool may_be_called_as(tree function, tree type)
{
	tree own = TYPE_ARG_TYPES(TREE_TYPE(function)), given = TYPE_ARG_TYPES(type);

	for (; own && given; own = TREE_CHAIN(own), given = TREE_CHAIN(given))
		if (!are_alike(TREE_VALUE(own), TREE_VALUE(given)))
			return false;
	return TREE_CODE(type) == FUNCTION_TYPE &&
	       (VOID_TYPE_P(TREE_TYPE(type)) ||
		are_alike(TREE_TYPE(TREE_TYPE(function)), TREE_TYPE(type)));
}

/* The linker may drop the code that takes an address. Any other library may then be absent. */
static bool is_in_libc(const source_function *library)
{
	static void *const libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);

	return library && libc && dlsym(libc, library->names.symbol.c_str());
}

static std::vector<tree> list_addressed_functions()
{
	std::vector<tree> functions;
	cgraph_node *node;

	FOR_EACH_FUNCTION(node)
	{
		if (node->address_taken && !node->alias &&
		    is_in_libc(library_function_of(node->decl)))
			functions.push_back(node->decl);
	}
	return functions;
}

std::vector<tree> library_functions_like(tree type)
{
	static const std::vector<tree> addressed = list_addressed_functions();
	std::vector<tree> alike;

	std::copy_if(addressed.begin(), addressed.end(), std::back_inserter(alike),
		     [&](tree function) { return !type || may_be_called_as(function, type); });
	return alike;
}

ctrace_lock_operation library_lock_operation(const source_function &library)
{
	static const std::map<std::string, ctrace_lock_operation> operations = {
		{ "pthread_mutex_lock", CTRACE_LOCK_MUTEX },
		{ "pthread_mutex_timedlock", CTRACE_LOCK_MUTEX },
		{ "pthread_mutex_clocklock", CTRACE_LOCK_MUTEX },
		{ "mtx_lock", CTRACE_LOCK_MUTEX },
		{ "mtx_timedlock", CTRACE_LOCK_MUTEX },
		{ "pthread_rwlock_rdlock", CTRACE_LOCK_TO_READ },
		{ "pthread_rwlock_timedrdlock", CTRACE_LOCK_TO_READ },
		{ "pthread_rwlock_clockrdlock", CTRACE_LOCK_TO_READ },
		{ "pthread_rwlock_wrlock", CTRACE_LOCK_TO_WRITE },
		{ "pthread_rwlock_timedwrlock", CTRACE_LOCK_TO_WRITE },
		{ "pthread_rwlock_clockwrlock", CTRACE_LOCK_TO_WRITE },
		{ "sem_wait", CTRACE_LOCK_SEMAPHORE },
		{ "sem_timedwait", CTRACE_LOCK_SEMAPHORE },
		{ "sem_clockwait", CTRACE_LOCK_SEMAPHORE },
		{ "pthread_cond_wait", CTRACE_LOCK_CONDITION },
		{ "pthread_cond_timedwait", CTRACE_LOCK_CONDITION },
		{ "pthread_cond_clockwait", CTRACE_LOCK_CONDITION },
		{ "cnd_wait", CTRACE_LOCK_CONDITION },
		{ "cnd_timedwait", CTRACE_LOCK_CONDITION },
		{ "std::condition_variable::wait", CTRACE_LOCK_CXX_CONDITION },
		{ "pthread_mutex_unlock", CTRACE_LOCK_UNLOCK_MUTEX },
		{ "mtx_unlock", CTRACE_LOCK_UNLOCK_MUTEX },
		{ "pthread_rwlock_unlock", CTRACE_LOCK_UNLOCK_RWLOCK },
		{ "sem_post", CTRACE_LOCK_RELEASE },
		{ "pthread_cond_signal", CTRACE_LOCK_RELEASE },
		{ "cnd_signal", CTRACE_LOCK_RELEASE },
		{ "std::condition_variable::notify_one", CTRACE_LOCK_RELEASE },
		{ "pthread_cond_broadcast", CTRACE_LOCK_BROADCAST },
		{ "cnd_broadcast", CTRACE_LOCK_BROADCAST },
		{ "std::condition_variable::notify_all", CTRACE_LOCK_BROADCAST },
		{ "std::__detail::__wait_impl", CTRACE_LOCK_ATOMIC },
		{ "std::__detail::__wait_until_impl", CTRACE_LOCK_ATOMIC },
		{ "std::__detail::__notify_impl", CTRACE_LOCK_RELEASE },
		{ "syscall", CTRACE_LOCK_SYSTEM_CALL },
	};
	auto found = operations.find(library.names.bare_name);

	return found == operations.end() ? CTRACE_LOCK_NONE : found->second;
}

bool library_ignores_its_caller(tree function, const source_function &library)
{
	int flags = flags_from_decl_or_type(function);

	if (flags & (ECF_NORETURN | ECF_RETURNS_TWICE))
		return false;
	for (const char *glob : { "std::*basic_string<*", "std::_Rb_tree_*", "std::_Hash_bytes",
				  "std::__detail::_List_node_base::*" })
		if (glob_matches(glob, library.names.bare_name.c_str()))
			return true;
	return flags & (ECF_CONST | ECF_PURE) ||
	       (flags & ECF_LEAF && fndecl_built_in_p(function)) ||
	       DECL_IS_REPLACEABLE_OPERATOR(function);
}

bool library_must_be_timed(const source_function &library)
{
	for (const char *name : { "clone", "getcontext", "setcontext", "swapcontext", "vfork" })
		if (library.names.name == name)
			return true;
	return false;
}
