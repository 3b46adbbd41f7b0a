/*
 * For find(struct table *table, int key), "row #key in #table->name" becomes
 *
 *	the template	row #{i4} in #{s}
 *	the words	(uint64_t)key, (uint64_t)table
 *	the values	4 bytes of word 0; a string, two hops from word 1
 */
#include "plugin/values/caption.h"

#include "plugin/values/caption_value.h"

struct compilation {
	caption_layout *layout;
	caption_operands *operands;
	std::map<std::pair<tree, HOST_WIDE_INT>, unsigned>
		pointer_words; /* by parameter and offset */
};

/* Appends `temporary = expression`, which must be a valid right side in GIMPLE. */
static tree load(compilation *job, tree expression)
{
	tree temporary = create_tmp_reg(TYPE_MAIN_VARIANT(TREE_TYPE(expression)), "caption");

	gimple_seq_add_stmt_without_update(&job->operands->setup,
					   gimple_build_assign(temporary, expression));
	return temporary;
}

static tree load_word(compilation *job, tree value)
{
	return load(job, build1(NOP_EXPR, uint64_type_node, value));
}

static tree integer_of_bits(unsigned bits)
{
	return build_nonstandard_integer_type(bits, true);
}

/* Loads `size` bytes of a parameter, at most a word, starting at byte `offset`. */
static tree load_bytes(compilation *job, tree parameter, HOST_WIDE_INT offset, unsigned size)
{
	tree type = TREE_TYPE(parameter);
	tree first_bit = bitsize_int(offset * BITS_PER_UNIT);
	unsigned bits = size * BITS_PER_UNIT;

	if (AGGREGATE_TYPE_P(type))
		return load_word(job, load(job, build3(BIT_FIELD_REF, integer_of_bits(bits),
						       parameter, bitsize_int(bits), first_bit)));

	tree value = load(job, parameter);

	if (SCALAR_FLOAT_TYPE_P(type))
		value = load(job, build1(VIEW_CONVERT_EXPR,
					 integer_of_bits(tree_to_uhwi(TYPE_SIZE(type))), value));
	if (offset)
		value = load(job, build2(RSHIFT_EXPR, TREE_TYPE(value), value,
					 fold_convert(integer_type_node, first_bit)));
	return load_word(job, value);
}

/* Each of these returns the number of the first word that it passes. */

static unsigned pass_bytes(compilation *job, tree parameter, HOST_WIDE_INT offset, unsigned size)
{
	std::vector<tree> &words = job->operands->words;
	unsigned first = words.size();

	for (unsigned done = 0; done < size; done += WORD_BYTES)
		words.push_back(load_bytes(job, parameter, offset + done,
					   std::min<unsigned>(size - done, WORD_BYTES)));
	return first;
}

static unsigned pass_pointer(compilation *job, tree parameter, HOST_WIDE_INT offset)
{
	auto known = job->pointer_words.emplace(std::make_pair(parameter, offset), 0);

	if (known.second)
		known.first->second = pass_bytes(job, parameter, offset, WORD_BYTES);
	return known.first->second;
}

static unsigned pass_address(compilation *job, tree parameter)
{
	TREE_ADDRESSABLE(parameter) = true;
	job->operands->words.push_back(load_word(job, load(job, build_fold_addr_expr(parameter))));
	return job->operands->words.size() - 1;
}

static std::string add_value(compilation *job, const object_path &path, const shape &form)
{
	std::vector<HOST_WIDE_INT> hops(path.bit_offsets.begin() + 1, path.bit_offsets.end());
	HOST_WIDE_INT offset = path.bit_offsets[0] / BITS_PER_UNIT;
	ctrace_value value = value_of(path, form);

	if (!hops.empty()) {
		value.word = pass_pointer(job, path.parameter, offset);
	} else if (form.kind == CTRACE_VALUE_STRING) {
		value.word = pass_address(job, path.parameter);
		hops = path.bit_offsets;
	} else {
		value.word =
			pass_bytes(job, path.parameter, offset, ctrace_value_stored_bytes(&value));
	}

	if (std::string problem = value_set_hops(&value, hops); !problem.empty())
		return problem;
	if (job->layout->values.size() == CTRACE_MAX_CAPTION_VALUES ||
	    job->operands->words.size() > CTRACE_MAX_CAPTION_WORDS)
		return "a caption holds at most " + std::to_string(CTRACE_MAX_CAPTION_VALUES) +
		       " values, in " + std::to_string(CTRACE_MAX_CAPTION_WORDS * WORD_BYTES) +
		       " bytes of parameters";

	bool is_text = form.placeholder == "s";

	job->operands->reads_memory |= is_text || value.hops;
	job->layout->values.push_back(value);
	/* The runtime stores whole words. */
	job->layout->max_bytes +=
		is_text ? unsigned(CAPTION_MAX_VALUE_BYTES) : 1 + ROUND_UP(form.size, WORD_BYTES);
	job->layout->text += "#{" + form.placeholder + "}";
	return "";
}

static bool is_template_instance(tree function)
{
	for (; function; function = decl_function_context(function))
		if (lang_hooks.get_innermost_generic_args(function))
			return true;
	return false;
}

/* Suggests only numbers: a `char *` member may have no terminator, and would be read too far. */
static std::string advice_on_members(tree type)
{
	std::vector<member> members = members_of(type);
	auto is_number = [](const member &it) {
		return INTEGRAL_TYPE_P(TREE_TYPE(it.field)) ||
		       SCALAR_FLOAT_TYPE_P(TREE_TYPE(it.field));
	};
	auto is_public = [](const member &it) { return it.name[0] != '_'; };
	auto safe = std::find_if(members.begin(), members.end(),
				 [&](const member &it) { return is_public(it) && is_number(it); });

	if (safe != members.end())
		return "a whole structure cannot be shown; name a member, such as " +
		       quoted(safe->name);
	if (std::any_of(members.begin(), members.end(), is_public))
		return "a whole structure cannot be shown; name a member. Text is read up to a "
		       "zero byte, so name only text that ends in one";
	return "a value of this type cannot be shown";
}

static std::string add_reference(compilation *job, tree function, const annotations &notes,
				 const caption_piece &reference)
{
	object_path path;
	std::string problem = reference_resolve(function, notes, reference, &path);

	if (!problem.empty())
		return problem;

	shape form = shape_of(&path, MAX_TEMPLATE_BYTES - std::min<size_t>(job->layout->text.size(),
									   MAX_TEMPLATE_BYTES));

	if (!form.placeholder.empty())
		return add_value(job, path, form);
	/* If one instance has a type that cannot be shown, the others still keep their caption. */
	if (is_template_instance(function)) {
		job->layout->text += "{…}";
		return "";
	}
	return advice_on_members(path.type);
}

bool caption_compile(tree function, const annotations &notes, caption_layout *layout,
		     caption_operands *operands)
{
	compilation job = { layout, operands, {} };
	const char *rest = notes.caption.c_str();

	for (caption_piece piece; caption_next_piece(&rest, &piece);) {
		std::string text(piece.text.start, piece.text.length);
		std::string problem = piece.problem ? piece.problem : "";

		if (problem.empty() && piece.name_count)
			problem = add_reference(&job, function, notes, piece);
		else
			layout->text += text;
		if (problem.empty())
			continue;
		if (annotations_first_report(notes.caption_location, text))
			error_at(notes.caption_location, "%qs in the caption of %qD: %s",
				 text.c_str(), function, problem.c_str());
		return false;
	}
	return true;
}
