#include "plugin/counting/instructions.h"

#include "plugin/base/options.h"
#include "plugin/base/pass.h"
#include "plugin/counting/counters_x86_64.h"
#include "plugin/markers/marker.h"

#include <cfganal.h>
#include <cfgrtl.h>

static bool has_counted_code;
static bool has_resolver;

/* A place between two instructions. */
struct insertion_point {
	rtx_insn *before; /* NULL at the block's end */
	free_registers free;
};

/* Straight-line code with no call or probe inside, and the cheapest place to count it. */
struct segment {
	unsigned length;
	const insertion_point *place = nullptr;

	void offer(const insertion_point &candidate)
	{
		if (!place ||
		    counter_addition_cost(candidate.free) < counter_addition_cost(place->free))
			place = &candidate;
	}

	void count(basic_block block)
	{
		if (length && place->before)
			emit_insn_before_noloc(counter_addition(length, place->free), place->before,
					       block);
		else if (length)
			emit_insn_after_noloc(counter_addition(length, place->free), BB_END(block),
					      block);
		*this = { 0 };
	}
};

/* Returns the places in reverse order. */
static std::vector<insertion_point> insertion_points_of(basic_block block)
{
	std::vector<insertion_point> points;
	auto_bitmap live;
	rtx_insn *insn;

	bitmap_copy(live, df_get_live_out(block));
	df_simulate_initialize_backwards(block, live);
	if (!control_flow_insn_p(BB_END(block)))
		points.push_back({ nullptr, counter_free_registers(live) });
	FOR_BB_INSNS_REVERSE (block, insn) {
		if (NONDEBUG_INSN_P(insn)) {
			df_simulate_one_insn_backwards(block, insn, live);
			points.push_back({ insn, counter_free_registers(live) });
		}
	}
	return points;
}

/* If so, each successor can count this block's last segment together with its own first. */
static bool is_sole_predecessor(basic_block block)
{
	edge out;
	edge_iterator edges;

	FOR_EACH_EDGE (out, edges, block->succs)
		if ((out->flags & EDGE_COMPLEX) || out->dest->index == EXIT_BLOCK ||
		    !single_pred_p(out->dest))
			return false;
	return EDGE_COUNT(block->succs) > 0;
}

/* The argument and the result are instructions that have run but are still to be counted. */
static unsigned count_block(basic_block block, unsigned uncounted)
{
	const std::vector<insertion_point> points = insertion_points_of(block);
	segment current = { uncounted };

	for (auto at = points.rbegin(); at != points.rend(); ++at) {
		current.offer(*at);
		if (!at->before)
			break;
		current.length += counter_added_before(at->before);
		if (const marker *what = marker_in(at->before); !what) {
			current.length += counter_length_of(at->before);
			if (CALL_P(at->before))
				current.count(block);
		} else if (marker_is_own_entry(*what) && at + 1 != points.rend()) {
			/* The prologue precedes this probe, but must be charged to the callee. */
			current.place = nullptr;
		} else {
			current.count(block);
		}
	}
	if (is_sole_predecessor(block))
		return current.length;
	current.count(block);
	return 0;
}

static bool is_ifunc(cgraph_node *node, void *)
{
	return node->ifunc_resolver || lookup_attribute("ifunc", DECL_ATTRIBUTES(node->decl));
}

static bool must_not_be_counted(function *current)
{
	for (const char *name : { "no_instrument_function", "naked", "interrupt" })
		if (has_attribute(current->decl, name))
			return true;
	return current->calls_eh_return;
}

static void count_blocks(function *current)
{
	std::vector<int> order(n_basic_blocks_for_fn(current));
	std::vector<unsigned> uncounted(last_basic_block_for_fn(current));

	df_analyze();
	/* A block's only predecessor comes before it. */
	order.resize(pre_and_rev_post_order_compute(nullptr, order.data(), false));
	uncounted[ENTRY_BLOCK] = counter_added_at_entry();
	for (int index : order) {
		basic_block block = BASIC_BLOCK_FOR_FN(current, index);

		uncounted[index] = count_block(
			block, single_pred_p(block) ? uncounted[single_pred(block)->index] : 0);
	}
}

static unsigned count_instructions(function *current)
{
	if (!must_not_be_counted(current)) {
		count_blocks(current);
		has_counted_code = true;
	}
	if (!lookup_attribute("naked", DECL_ATTRIBUTES(current->decl)) &&
	    cgraph_node::get(current->decl)->call_for_symbol_and_aliases(is_ifunc, nullptr, true)) {
		emit_insn_at_entry(counter_early_setup());
		has_resolver = true;
	}
	return TODO_df_finish;
}

static void check_target(void *, void *)
{
	if (!TARGET_LP64)
		error_at(UNKNOWN_LOCATION, "ctrace: %<instructions%> can be counted only on x86-64 "
					   "with 64-bit pointers");
}

/* The counters move all of a library's thread-local data into the loader's small static TLS. */
static void check_thread_storage()
{
	constexpr unsigned SAFE_BYTES = 1024;
	unsigned HOST_WIDE_INT bytes = 0;
	varpool_node *variable;

	FOR_EACH_DEFINED_VARIABLE (variable) {
		tree size = DECL_SIZE_UNIT(variable->decl);

		if (variable->tls_model != TLS_MODEL_NONE && tree_fits_uhwi_p(size))
			bytes += tree_to_uhwi(size);
	}
	if (bytes > SAFE_BYTES)
		inform(UNKNOWN_LOCATION,
		       "ctrace: %qs has %lu bytes of thread-local variables; to %<dlopen%> a "
		       "library that has them and counts instructions, set "
		       "%<GLIBC_TUNABLES=glibc.rtld.optional_static_tls=%lu%> or more",
		       main_input_filename, bytes, bytes + SAFE_BYTES);
}

void instructions_register()
{
	if (!options.instructions)
		return;
	/* The last point at which register liveness is known, and before variable tracking. */
	pass_register(RTL_PASS, "ctrace_instructions", count_instructions, PASS_POS_INSERT_BEFORE,
		      "vartrack");
	callback_register(PLUGIN_START_UNIT, check_target);
}

bool instructions_finish_unit()
{
	if (!has_counted_code && !has_resolver)
		return false;
	if (flag_shlib)
		check_thread_storage();
	counter_write_definitions(has_resolver);
	return true;
}
