#include "runtime/repair/dispatch.h"

#include "runtime/repair/stack_repair.h"

/* The probe keeps the count, so that a refused plan loses none of it. */
static void charge_instructions(struct transaction *tx, struct probe *probe)
{
	probe->instructions += instructions_take(&tx->recorder->instructions);
	for (uint64_t left = probe->instructions; left && !tx->refused;) {
		uint32_t count = MIN(left, UINT32_MAX);

		transaction_write(tx, RECORD_OF(RECORD_INSTRUCTIONS, count));
		left -= count;
	}
}

void dispatch_probe(struct transaction *tx, struct probe *probe)
{
	if (!PROBE_IS_X86_64)
		tx->own_frame = probe->own_frame;
	if (probe->hook == HOOK_SEND)
		return;
	if (probe->hook == HOOK_CALLBACK) {
		const struct callback *callback = (const struct callback *)probe->argument;

		repair_close_abandoned(tx, probe->stack);
		if (!tx->refused)
			callback->run(tx, callback->context);
		return;
	}
	if (process.modes & MODE_INSTRUCTIONS)
		charge_instructions(tx, probe);
	if (probe->hook != HOOK_INSTRUCTIONS)
		repair_and_apply(tx, probe);
}
