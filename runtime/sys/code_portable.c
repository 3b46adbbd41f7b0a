#include "runtime/sys/code.h"

#include "runtime/sys/kernel.h"

/* Each processor's way to call rt_sigreturn(), which means nothing on the others. */
bool code_is_signal_return(uintptr_t address)
{
	static const uint32_t trampolines[][2] = {
		{ 0xd2801168, 0xd4000001 }, /* AArch64: mov x8, 139; svc 0 */
		{ 0x08b00893, 0x00000073 }, /* RISC-V: li a7, 139; ecall */
		{ 0x38210080, 0x380000ac }, /* POWER: addi r1, r1, 128; li r0, 172 */
		{ 0x380000ac, 0x44000002 }, /* POWER under qemu: li r0, 172; sc */
		{ 0x0fc0c748, 0x0f000000 }, /* x86-64: mov $15, %rax; syscall */
	};

	for (size_t i = 0; i < sizeof trampolines / sizeof *trampolines; i++)
		if (kernel_word_equals(address, trampolines[i][0]))
			return kernel_word_equals(address + sizeof(uint32_t), trampolines[i][1]);
	return false;
}

/* Without reading instructions, a call's target is known by its name alone. */
bool code_call_leads_to(uintptr_t address, uintptr_t function)
{
	(void)address;
	(void)function;
	return false;
}

bool code_jump_leads_to(uintptr_t address, uintptr_t function)
{
	return code_call_leads_to(address, function);
}

uint8_t *code_switch_after(const struct ctrace_body *body, uintptr_t address)
{
	(void)body;
	(void)address;
	return NULL;
}

uint8_t *code_switch_of(const struct ctrace_body *body, uintptr_t probe)
{
	(void)body, (void)probe;
	return NULL;
}

/* This probe's code cannot be told from the function's, so its threads get no timer samples. */
uintptr_t code_after_probe(uintptr_t probe)
{
	return probe;
}

bool code_follows_hook(const struct ctrace_body *body, uintptr_t address)
{
	(void)body, (void)address;
	return false;
}

struct code_destination code_destination_of_jump(uintptr_t address)
{
	return (struct code_destination){ address, false };
}

bool code_follows_wrapped_call(uintptr_t address)
{
	(void)address;
	return false;
}
