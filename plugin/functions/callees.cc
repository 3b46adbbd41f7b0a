#include "plugin/functions/callees.h"

#include <fnmatch.h>
#include <sys/prctl.h>

#include "common/abi/library_abi.h"
#include "plugin/base/files.h"
#include "plugin/functions/continuations.h"
#include "plugin/functions/selection.h"

struct tail_summary {
	bool probed;
	bool may_return_unseen;             /* judged when the function was written */
	std::vector<unsigned> tail_callees; /* keys; 0 for a callee that may be in another file */
};

/* By DECL_UID. GCC writes callees before their callers, where it can. */
static std::map<unsigned, tail_summary> summaries;

/* The callees for which callee_switch() has returned a symbol. */
static std::set<unsigned> switches_to_write;

/* The current function's calls that name a thread. RTL no longer shows a call's arguments. */
static std::set<std::pair<location_t, tree>> naming_calls;

static tree forwarding_function;

static uint32_t name_hash_of(tree function)
{
	static std::map<unsigned, uint32_t> hashes;

	if (const source_function *source = source_function_of(function))
		return source->names.hash;

	auto [entry, is_new] = hashes.try_emplace(DECL_UID(function));

	if (is_new)
		entry->second = names_of(function).hash;
	return entry->second;
}

static bool is_system_function(tree function)
{
	return !source_function_of(function) &&
	       (is_declared_by_system(function) ||
		(DECL_ARTIFICIAL(function) && !DECL_CONTEXT(function)));
}

/* CMake passes the headers of every imported library with -isystem, and those may have probes. */
static bool is_declared_under_isystem(tree function)
{
	static std::map<const char *, bool> by_file;
	const char *file = DECL_SOURCE_FILE(function);

	if (!file)
		return false;

	auto [entry, is_new] = by_file.try_emplace(file);

	for (unsigned i = 0; is_new && i < save_decoded_options_count; i++) {
		const cl_decoded_option &option = save_decoded_options[i];

		if (option.opt_index == OPT_isystem &&
		    real_path(file).rfind(real_path(option.arg) + "/", 0) == 0)
			entry->second = true;
	}
	return entry->second;
}

/* These functions inspect their return address, so a call and a jump give different results. */
static bool looks_at_its_caller(tree function)
{
	for (const char *name : { "backtrace", "dl_iterate_phdr", "dlmopen", "dlopen", "dlsym",
				  "dlvsym", "_Unwind_Backtrace" })
		if (is_named(function, name))
			return true;
	return false;
}

static bool is_callback(tree function)
{
	return cgraph_node::get(function)->address_taken || DECL_VIRTUAL_P(function) ||
	       DECL_STATIC_CONSTRUCTOR(function) || DECL_STATIC_DESTRUCTOR(function) ||
	       cgraph_node::get(function)->parallelized_function ||
	       (DECL_NAME(function) && MAIN_NAME_P(DECL_NAME(function)));
}

static unsigned key_of(tree function)
{
	return function && decl_binds_to_current_def_p(function) ? DECL_UID(function) : 0;
}

static const tail_summary *summary_of(unsigned key)
{
	auto found = summaries.find(key);

	return found == summaries.end() ? nullptr : &found->second;
}

static bool ends_unseen(const tail_summary &caller)
{
	for (unsigned key : caller.tail_callees) {
		const tail_summary *known = summary_of(key);

		if (!known || known->may_return_unseen || (caller.probed && !known->probed))
			return true;
	}
	return false;
}

static std::string switch_symbol(unsigned key)
{
	return ".Lctrace_seen_" + std::to_string(key);
}

static bool names_thread(const gcall *call, tree function)
{
	return is_named(function, "pthread_setname_np") ||
	       (is_named(function, "prctl") && gimple_call_num_args(call) &&
		tree_fits_shwi_p(gimple_call_arg(call, 0)) &&
		tree_to_shwi(gimple_call_arg(call, 0)) == PR_SET_NAME);
}

static void set_function(callee *target, tree function)
{
	target->names_thread = naming_calls.count({ LOCATION_LOCUS(target->location), function });
	if (cgraph_node *node = cgraph_node::get(function))
		function = node->ultimate_alias_target()->decl;
	target->function = function;
	target->name_hash = name_hash_of(function);
	target->continues_caller = call_is_continuation(function, target->location);
}

callee callee_of(const rtx_insn *call)
{
	rtx code = XEXP(get_call_rtx_from(call), 0);
	rtx address = XEXP(code, 0);
	tree function = SYMBOL_REF_P(address) ? SYMBOL_REF_DECL(address) : MEM_EXPR(code);
	callee target = { INSN_LOCATION(call) };

	target.returns = !find_reg_note(call, REG_NORETURN, NULL_RTX);
	target.returns_twice = find_reg_note(call, REG_SETJMP, NULL_RTX);
	if (function && TREE_CODE(function) == FUNCTION_DECL)
		set_function(&target, function);
	else if (SYMBOL_REF_P(address) && !strstr(XSTR(address, 0), CTRACE_CHOOSER_PREFIX))
		target.name_hash = symbol_hash(XSTR(address, 0));
	else
		target.address = address;
	return target;
}

callee callee_of(const gcall *call)
{
	callee target = { gimple_location(call) };

	target.returns = !gimple_call_noreturn_p(call);
	target.returns_twice = gimple_call_flags(call) & ECF_RETURNS_TWICE;
	if (tree function = gimple_call_fndecl(call))
		set_function(&target, function);
	return target;
}

bool callee_may_return_unseen(const callee &target)
{
	if (target.returns_twice || !target.returns)
		return target.returns_twice;
	if (!target.function)
		return !target.name_hash;
	if (const tail_summary *known = summary_of(key_of(target.function)))
		return known->may_return_unseen;
	if (target.name_hash == symbol_hash("swapcontext"))
		return true;
	/* System libraries have no probes, and are called too often for a probe after each call. */
	return !is_system_function(target.function) || is_declared_under_isystem(target.function);
}

bool callee_may_never_return(const callee &target)
{
	return !target.returns || is_named(target.function, "fexecve") ||
	       (target.function && fnmatch("exec[lv]*", name_of(target.function), 0) == 0);
}

std::string callee_switch(const callee &target)
{
	unsigned key = key_of(target.function);

	/* The runtime turns it on when it first sees the library call. */
	if (!callee_may_return_unseen(target))
		return std::to_string(CTRACE_SWITCH_NEEDLESS);
	if (!key || target.name_hash == symbol_hash("swapcontext"))
		return "0";
	return switch_symbol(*switches_to_write.insert(key).first);
}

unsigned callees_summarise(function *current)
{
	tail_summary own = { probed_source(current) != nullptr, false, {} };

	for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn))
		if (CALL_P(insn) && SIBLING_CALL_P(insn))
			own.tail_callees.push_back(key_of(callee_of(insn).function));
	own.may_return_unseen = ends_unseen(own);
	summaries[DECL_UID(current->decl)] = own;
	return 0;
}

void callees_write_switches()
{
	for (auto &[key, each] : summaries)
		each.may_return_unseen = false;
	for (bool spreading = true; spreading;) {
		spreading = false;
		for (auto &[key, each] : summaries)
			if (!each.may_return_unseen && ends_unseen(each))
				spreading = each.may_return_unseen = true;
	}
	for (unsigned key : switches_to_write)
		fprintf(asm_out_file, "\t.set %s, %d\n", switch_symbol(key).c_str(),
			summary_of(key) && !summary_of(key)->may_return_unseen
				? CTRACE_SWITCH_NEEDLESS
				: 0);
}

static bool is_trivial(function *current)
{
	const int most_statements = 6;
	std::vector<gimple *> statements = statements_of(current);

	return std::count_if(statements.begin(), statements.end(), [](gimple *each) {
		       return !is_gimple_debug(each);
	       }) <= most_statements;
}

bool callees_current_only_forwards()
{
	return forwarding_function == current_function_decl;
}

unsigned callees_undo_tail_calls(function *current)
{
	if (!probed_source(current))
		return 0;
	naming_calls.clear();
	for (gimple *statement : statements_of(current)) {
		gcall *call = dyn_cast<gcall *>(statement);
		tree callee = function_called_by(statement);

		if (!callee || gimple_call_must_tail_p(call))
			continue;
		if (names_thread(call, callee)) {
			gimple_call_set_tail(call, false);
			naming_calls.emplace(LOCATION_LOCUS(gimple_location(call)), callee);
		} else if (is_callback(current->decl) && is_system_function(callee) &&
			   !looks_at_its_caller(callee)) {
			if (gimple_call_tail_p(call) && is_trivial(current))
				forwarding_function = current->decl;
			gimple_call_set_tail(call, false);
		}
	}
	return 0;
}
