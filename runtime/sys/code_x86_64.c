#include "runtime/sys/code.h"

#include "runtime/sys/kernel.h"

bool code_is_signal_return(uintptr_t address)
{
	/* mov $SYS_rt_sigreturn, %rax, and the first byte of syscall */
	const uint64_t trampoline = 0x0f0000000fc0c748;

	return address % sizeof trampoline == 0 &&
	       kernel_word_equals(address, (uint32_t)trampoline) &&
	       kernel_word_equals(address + 4, trampoline >> 32);
}

enum opcode {
	CALL = 0xe8,
	JUMP = 0xe9,
	SHORT_JUMP = 0xeb,
	BOUNDS_PREFIX = 0xf2,
	CALL_THROUGH_SLOT = 0x15ff,
	JUMP_THROUGH_SLOT = 0x25ff,
	TEST_BYTE = 0x05f6, /* then an offset, and a byte of operand */
	NOP_WITH_OFFSET = 0x051f0f,
};

enum {
	NOP_BYTES = 7,
	TEST_BYTES = 7,
};

static uint32_t word_at(uintptr_t address)
{
	typedef uint32_t unaligned __attribute__((aligned(1), may_alias));

	return *(const unaligned *)address;
}

/* What the offset in the last four bytes of an instruction refers to. */
static uintptr_t operand_before(uintptr_t end)
{
	return end + (int32_t)word_at(end - sizeof(int32_t));
}

static struct code_destination beyond_plt(uintptr_t target)
{
	const uint32_t endbr64 = 0xfa1e0ff3;
	uintptr_t jump = target + (word_at(target) == endbr64 ? sizeof endbr64 : 0);

	jump += *(const uint8_t *)jump == BOUNDS_PREFIX;
	if ((uint16_t)word_at(jump) != JUMP_THROUGH_SLOT)
		return (struct code_destination){ target, false };
	return (struct code_destination){ *(const uintptr_t *)operand_before(jump + 6), true };
}

static bool leads_to(uintptr_t target, uintptr_t function)
{
	return code_is_entry_of(target, function) ||
	       code_is_entry_of(beyond_plt(target).address, function);
}

bool code_call_leads_to(uintptr_t address, uintptr_t function)
{
	uintptr_t operand = operand_before(address);
	uint16_t opcode = word_at(address - 6);

	/* Read backwards, a call through a register can look like anything. */
	if (!kernel_is_readable(operand) || !kernel_is_readable(operand + 12))
		return false;
	if (opcode == CALL_THROUGH_SLOT)
		return code_is_entry_of(*(const uintptr_t *)operand, function);
	return opcode >> 8 == CALL && leads_to(operand, function);
}

/* One through a slot is taken for a part of the PLT. */
static uintptr_t target_of_jump(uintptr_t address)
{
	const uint8_t *code = (const uint8_t *)address;

	if (code[0] == SHORT_JUMP)
		return address + 2 + (int8_t)code[1];
	return code[0] == JUMP ? operand_before(address + 5) : address;
}

bool code_jump_leads_to(uintptr_t address, uintptr_t function)
{
	return leads_to(target_of_jump(address), function);
}

struct code_destination code_destination_of_jump(uintptr_t address)
{
	return beyond_plt(target_of_jump(address));
}

uint8_t *code_switch_after(const struct ctrace_body *body, uintptr_t address)
{
	uintptr_t first = (uintptr_t)ctrace_follow(&body->switches);

	if (!first || (uint16_t)word_at(address) != TEST_BYTE)
		return NULL;

	uintptr_t byte = operand_before(address + 6) + 1;

	return byte - first < body->switch_count ? (uint8_t *)byte : NULL;
}

uintptr_t code_after_probe(uintptr_t probe)
{
	return target_of_jump(probe + NOP_BYTES);
}

/* A short or a long jump lies between the test and that place. */
uint8_t *code_switch_of(const struct ctrace_body *body, uintptr_t probe)
{
	uintptr_t back = code_after_probe(probe);

	return code_switch_after(body, back - 2 - TEST_BYTES)
		       ?: code_switch_after(body, back - 6 - TEST_BYTES);
}

static bool is_nop_with_descriptor(const struct ctrace_code *code, uintptr_t address)
{
	uintptr_t offset = address - (uintptr_t)ctrace_follow(&code->start);

	return offset < code->size && code->size - offset >= NOP_BYTES &&
	       (word_at(address) & 0xffffff) == NOP_WITH_OFFSET;
}

bool code_follows_hook(const struct ctrace_body *body, uintptr_t address)
{
	return is_nop_with_descriptor(&body->hot, address) ||
	       is_nop_with_descriptor(&body->cold, address);
}

bool code_follows_wrapped_call(uintptr_t address)
{
	const uint32_t add_to_stack_pointer = 0x08c48348;

	return word_at(address) == add_to_stack_pointer;
}
