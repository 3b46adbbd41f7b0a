#include "plugin/probes/placement.h"

#include "plugin/base/options.h"
#include "plugin/functions/lock_names.h"
#include "plugin/functions/selection.h"
#include "plugin/probes/argument_layout.h"
#include "plugin/probes/descriptors.h"
#include "plugin/probes/stubs.h"

/* The current function's. GCC takes one function at a time from its probes to its assembly. */
static std::unique_ptr<body_descriptors> body;

static bool made_probes;

static void plan_site(const probe_site &site, std::vector<planned_probe> *probes)
{
	const callee &target = site.target;
	/* The descriptor is the body's, unless the probe has a point of its own. */
	auto add = [&](probe_position position, ctrace_hook hook, const std::string &point = "") {
		probes->push_back({ site, position, hook, point.empty() ? body->label : point, "",
				    body->key_factor });
	};

	switch (site.kind) {
	case AT_ENTRY:
		if (body->function)
			add(PROBE_AFTER, CTRACE_HOOK_ENTER);
		break;
	case AT_RETURN:
		if (body->function)
			add(PROBE_BEFORE, CTRACE_HOOK_LEAVE);
		break;
	case AT_TAIL_CALL:
		if (body->function)
			add(PROBE_BEFORE,
			    target.name_hash ? CTRACE_HOOK_TAIL : CTRACE_HOOK_TAIL_INDIRECT,
			    body->add_point(target));
		break;
	case AT_CALL:
		/* The runtime reads instruction counts only at probes, and no other may follow. */
		if (options.instructions && callee_may_never_return(target))
			add(PROBE_BEFORE, CTRACE_HOOK_RETURNED);
		if (target.returns_twice)
			add(PROBE_AFTER, CTRACE_HOOK_LANDED);
		else if (target.names_thread)
			add(PROBE_AFTER, CTRACE_HOOK_NAMED);
		else if (callee_may_return_unseen(target) || (target.is_stub && target.returns))
			add(PROBE_AFTER, CTRACE_HOOK_RETURNED);
		else
			break;
		if (probes_are_machine_code && probes->back().hook == CTRACE_HOOK_RETURNED)
			probes->back().own_switch = body->add_switch(callee_switch(target));
		break;
	case AT_MARKER:
		add(PROBE_INSTEAD,
		    site.what->kind == MARKER_ENTERS ? CTRACE_HOOK_ENTER_POINT
						     : CTRACE_HOOK_LEAVE_POINT,
		    body->add_point(*site.what));
		break;
	case AT_LANDING_PAD:
		add(PROBE_AFTER, CTRACE_HOOK_CAUGHT);
		break;
	case AT_NONLOCAL_LABEL:
		add(PROBE_AFTER, CTRACE_HOOK_LANDED);
		break;
	}
}

/* Counting without a hook takes 80 bytes, which code that seldom runs is spared. */
static bool counts_by_itself(const std::vector<probe_site> &sites)
{
	return probes_are_machine_code && body->is_countable() &&
	       cgraph_node::get(current_function_decl)->frequency > NODE_FREQUENCY_EXECUTED_ONCE &&
	       std::none_of(sites.begin(), sites.end(), [](const probe_site &site) {
		       return site.kind == AT_MARKER && marker_is_own_entry(*site.what);
	       });
}

/* It differs for each body that one call site may reach. */
static int32_t choose_key_factor(const source_function &source)
{
	std::string identity = std::string(lbasename(main_input_filename)) + " " +
			       IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(current_function_decl));

	return key_factor_from(
		iterative_hash(identity.data(), identity.size(), source_function_hash(source)));
}

static unsigned place_probes(function *current)
{
	const source_function *source = probed_source(current);
	std::vector<probe_site> sites = probe_sites_of(current);
	std::vector<planned_probe> probes;
	bool has_marker = false;
	bool has_own_entry_marker = false;

	for (probe_site &site : sites) {
		if (source)
			stubs_redirect(&site);
		has_marker |= site.kind == AT_MARKER;
		has_own_entry_marker |= site.kind == AT_MARKER && marker_is_own_entry(*site.what);
	}
	if (!has_own_entry_marker)
		sites.push_back({ AT_ENTRY });
	if (source || has_marker) {
		body = std::make_unique<body_descriptors>();
		body->function = source;
		body->arguments = argument_layout();
		if (counts_by_itself(sites))
			body->key_factor = choose_key_factor(*source);
		for (const probe_site &site : sites)
			plan_site(site, &probes);
		made_probes = true;
	}
	return emit_probes(current, probes);
}

static unsigned write_body(function *)
{
	if (body)
		body->write();
	body.reset();
	return 0;
}

void placement_register()
{
	lock_names_register();
	stubs_register();
	argument_layout_register();
	pass_register(GIMPLE_PASS, "ctrace_exits", callees_undo_tail_calls, PASS_POS_INSERT_BEFORE,
		      "optimized");
	/* Passes that are inserted before the same pass run in the order of their registration. */
	pass_register(RTL_PASS, "ctrace_summary", callees_summarise, PASS_POS_INSERT_BEFORE,
		      "shorten");
	emit_register(place_probes);
	pass_register(RTL_PASS, "ctrace_body", write_body, PASS_POS_INSERT_BEFORE, "shorten");
}

bool placement_made_probes()
{
	return made_probes;
}
