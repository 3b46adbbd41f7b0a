/* Reads the places from the RTL that GCC has just expanded, and changes no code. */
#include "plugin/probes/argument_layout.h"

#include "plugin/base/pass.h"
#include "plugin/functions/source_function.h"

using registers = std::vector<unsigned>;

static const registers for_arguments = { DI_REG, SI_REG, DX_REG, CX_REG, R8_REG, R9_REG };
static const registers for_results = { AX_REG, DX_REG };

static std::string layout;

/* The next four return the place of the first word, or 0 unless all `bytes` lie in a row. */

static unsigned place_of_register(unsigned number, const registers &integers)
{
	auto found = std::find(integers.begin(), integers.end(), number);

	if (found != integers.end())
		return CTRACE_IN_INTEGERS + (found - integers.begin());
	return IN_RANGE(number, FIRST_SSE_REG, LAST_SSE_REG)
		       ? CTRACE_IN_VECTORS + number - FIRST_SSE_REG
		       : 0;
}

static unsigned place_in_registers(rtx where, unsigned bytes, const registers &integers)
{
	registers numbers;

	for (unsigned i = 0; REG_P(where) && i < REG_NREGS(where); i++)
		numbers.push_back(REGNO(where) + i);
	for (int i = 0; GET_CODE(where) == PARALLEL && i < XVECLEN(where, 0); i++) {
		rtx part = XVECEXP(where, 0, i);

		if (!XEXP(part, 0) || INTVAL(XEXP(part, 1)) != i * UNITS_PER_WORD)
			return 0;
		numbers.push_back(REGNO(XEXP(part, 0)));
	}
	if (numbers.size() * UNITS_PER_WORD < bytes)
		return 0;

	unsigned first = place_of_register(numbers[0], integers);

	return bytes <= UNITS_PER_WORD || place_of_register(numbers[1], integers) == first + 1
		       ? first
		       : 0;
}

static unsigned place_on_stack(rtx memory, unsigned bytes)
{
	poly_int64 offset;
	rtx base = strip_offset(XEXP(memory, 0), &offset);
	HOST_WIDE_INT word = offset.to_constant() / UNITS_PER_WORD;

	/* The Microsoft convention passes the address of a value that is larger than a word. */
	if (base != virtual_incoming_args_rtx || offset.to_constant() % UNITS_PER_WORD ||
	    (cfun->machine->call_abi == MS_ABI && bytes > UNITS_PER_WORD))
		return 0;
	return word >= 0 && CTRACE_ON_STACK + word < CTRACE_BY_REFERENCE ? CTRACE_ON_STACK + word
									 : 0;
}

static unsigned place_of(rtx where, unsigned bytes, const registers &integers)
{
	if (!where)
		return 0;
	return MEM_P(where) ? place_on_stack(where, bytes)
			    : place_in_registers(where, bytes, integers);
}

/* Returns the place at which the next value is expected. */
static unsigned add(const argument &it, bool is_present, rtx where, const registers &integers,
		    unsigned expected)
{
	bool has_value = it.type >= CTRACE_ARGUMENT_FIRST_VALUE;
	unsigned place = has_value && is_present ? place_of(where, it.bytes, integers) : 0;

	layout += it.name;
	if (!place) {
		layout += char(!has_value   ? it.type
			       : is_present ? unsigned(CTRACE_ARGUMENT_OPAQUE)
					    : unsigned(CTRACE_ARGUMENT_OPTIMISED_OUT));
		return expected;
	}
	if (it.is_reference)
		place |= CTRACE_BY_REFERENCE;
	if (place != expected)
		layout += { CTRACE_ARGUMENT_MOVED, char(place) };
	layout += char(it.type);
	return ctrace_place_after(place, expected);
}

/* A clone may lack its result, and any of the parameters. */
static unsigned describe_function(function *current)
{
	const source_function *source = source_function_of(current->decl);
	std::map<unsigned, rtx> passed;
	unsigned expected = CTRACE_IN_INTEGERS;

	layout.clear();
	if (!source || !source->caption.text.empty())
		return 0;
	for (tree each = DECL_ARGUMENTS(current->decl); each; each = DECL_CHAIN(each))
		passed[argument_origin(each)] = DECL_INCOMING_RTL(each);
	add(source->arguments.result, !VOID_TYPE_P(TREE_TYPE(DECL_RESULT(current->decl))),
	    crtl->return_rtx, for_results, expected);
	for (const argument &each : source->arguments.parameters)
		expected = add(each, passed[each.origin], passed[each.origin], for_arguments,
			       expected);
	return 0;
}

void argument_layout_register()
{
	pass_register(RTL_PASS, "ctrace_arguments", describe_function, PASS_POS_INSERT_BEFORE,
		      "vregs");
}

std::string argument_layout()
{
	return layout;
}
