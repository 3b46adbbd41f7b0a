/*
 * For find(struct table *table, int key), "row #key in #table->name" becomes
 *
 *	the template	row #{i4} in #{s}
 *	the words	(uint64_t)key, (uint64_t)table
 *	the values	4 bytes of word 0; a string, two hops from word 1
 *
 * What takes arithmetic, such as #rows[i], has steps before its value: see caption_abi.h.
 */
#include "plugin/values/caption.h"

#include "plugin/values/caption_format.h"

struct compilation {
	caption_layout *layout;
	caption_operands *operands;
	std::map<std::tuple<tree, HOST_WIDE_INT, unsigned>, unsigned> passed; /* see pass_bytes() */
	unsigned shown = 0;
	/* For the values that depend on the result. */
	tree result = NULL_TREE;
	gimple_seq *at_entry = nullptr;
	bool loads_at_entry = false;
};

/* Appends `temporary = expression`, which must be a valid right side in GIMPLE. */
static tree load(compilation *job, tree expression)
{
	tree temporary = create_tmp_reg(TYPE_MAIN_VARIANT(TREE_TYPE(expression)), "caption");

	gimple_seq_add_stmt_without_update(job->loads_at_entry ? job->at_entry
							       : &job->operands->setup,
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

/* Loads `size` bytes of a variable, at most a word, starting at byte `offset`. */
static tree load_bytes(compilation *job, tree root, HOST_WIDE_INT offset, unsigned size)
{
	tree type = TREE_TYPE(root);
	tree first_bit = bitsize_int(offset * BITS_PER_UNIT);
	unsigned bits = size * BITS_PER_UNIT;

	if (AGGREGATE_TYPE_P(type))
		return load_word(job, load(job, build3(BIT_FIELD_REF, integer_of_bits(bits), root,
						       bitsize_int(bits), first_bit)));

	tree value = load(job, root);

	if (SCALAR_FLOAT_TYPE_P(type))
		value = load(job, build1(VIEW_CONVERT_EXPR,
					 integer_of_bits(tree_to_uhwi(TYPE_SIZE(type))), value));
	if (offset)
		value = load(job, build2(RSHIFT_EXPR, TREE_TYPE(value), value,
					 fold_convert(integer_type_node, first_bit)));
	return load_word(job, value);
}

/* These two return the number of the first word that they pass. Each thing is passed once. */

static unsigned pass_bytes(compilation *job, tree root, HOST_WIDE_INT offset, unsigned size)
{
	std::vector<tree> &words = job->operands->words;
	tree variable = TREE_CODE(root) == ADDR_EXPR ? TREE_OPERAND(root, 0) : NULL_TREE;
	auto [entry, is_new] =
		job->passed.try_emplace(variable ? std::make_tuple(variable, offset, 0U)
						 : std::make_tuple(root, offset, size),
					words.size());

	job->loads_at_entry = job->result && root != job->result && variable != job->result;
	for (unsigned done = 0; is_new && done < size; done += WORD_BYTES)
		words.push_back(load_bytes(job, root, offset + done,
					   std::min<unsigned>(size - done, WORD_BYTES)));
	return entry->second;
}

static unsigned pass_address(compilation *job, tree root)
{
	TREE_ADDRESSABLE(root) = true;
	return pass_bytes(job, build_fold_addr_expr(root), 0, WORD_BYTES);
}

/* Tells the runtime where the object is. The path's steps must have been added. */
static std::string add_read(compilation *job, const object_path &path, ctrace_value value)
{
	std::vector<HOST_WIDE_INT> hops(path.bit_offsets.begin() + 1, path.bit_offsets.end());
	HOST_WIDE_INT offset = path.bit_offsets[0] / BITS_PER_UNIT;
	unsigned size = hops.empty() ? ctrace_value_stored_bytes(&value) : WORD_BYTES;

	if (!path.root) {
		value.word = CTRACE_WORD_ON_STACK;
	} else if ((hops.empty() &&
		    (value.kind == CTRACE_VALUE_STRING || value.kind == CTRACE_STEP_ADDRESS)) ||
		   (AGGREGATE_TYPE_P(TREE_TYPE(path.root)) &&
		    offset + size > int_size_in_bytes(TREE_TYPE(path.root)))) {
		value.word = pass_address(job, path.root);
		hops = path.bit_offsets;
	} else {
		value.word = pass_bytes(job, path.root, offset, size);
	}

	std::string problem = value_set_hops(&value, hops);

	job->operands->reads_memory |= value.hops;
	job->layout->values.push_back(value);
	return problem;
}

static std::string add_steps(compilation *job, const computation &steps)
{
	int depth = 0;

	for (const step &each : steps) {
		const object_path &object = each.object;
		ctrace_value value = {};
		std::string problem;

		value.kind = each.kind;
		value.offsets[0] = each.constant;
		if (each.kind == CTRACE_STEP_NUMBER || each.kind == CTRACE_STEP_SIGNED_NUMBER) {
			value.bits = object.bits ? object.bits
						 : int_size_in_bytes(object.type) * BITS_PER_UNIT;
			value.first_bit = object.bit_offsets.back() % BITS_PER_UNIT;
		}
		if (object.type)
			problem = add_read(job, object, value);
		else
			job->layout->values.push_back(value);
		depth += object.type                              ? object.root != NULL_TREE
			 : each.kind == CTRACE_STEP_CONSTANT      ? 1
			 : each.kind == CTRACE_STEP_REQUIRE_BELOW ? -2
								  : -1;
		if (each.constant > INT32_MAX)
			return "an array has more than 2147483647 elements";
		if (depth > CTRACE_MAX_STEP_DEPTH)
			return "its brackets nest too deeply";
		if (!problem.empty())
			return problem;
	}
	return "";
}

static std::string add_value(compilation *job, const object_path &path, const shape &form)
{
	std::string problem = add_steps(job, path.steps);

	if (problem.empty())
		problem = add_read(job, path, value_of(path, form));
	if (!problem.empty())
		return problem;
	if (++job->shown > CTRACE_MAX_CAPTION_VALUES ||
	    job->operands->words.size() > CTRACE_MAX_CAPTION_WORDS)
		return "a caption holds at most " + std::to_string(CTRACE_MAX_CAPTION_VALUES) +
		       " values, in " + std::to_string(CTRACE_MAX_CAPTION_WORDS * WORD_BYTES) +
		       " bytes of variables";

	bool is_text = form.placeholder == "s";

	job->operands->reads_memory |= is_text;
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

static bool depends_on(const object_path &path, tree root)
{
	return path.root == root ||
	       std::any_of(path.steps.begin(), path.steps.end(),
			   [&](const step &each) { return each.object.root == root; });
}

static std::string add_result(compilation *job, compilation *at_exit, const object_path &path,
			      const shape &form)
{
	job->layout->text += "#{>" + form.placeholder + "}";
	if (at_exit->shown)
		at_exit->layout->text += ", ";
	return add_value(at_exit, path, form);
}

static std::string add_reference(compilation *job, compilation *at_exit, const caption_scope &scope,
				 const caption_piece &reference)
{
	size_t room =
		MAX_TEMPLATE_BYTES - std::min<size_t>(job->layout->text.size(), MAX_TEMPLATE_BYTES);
	object_path path;
	shape form = {};
	std::string problem;

	/* A template's other instances may have a result. */
	if (text_of(reference.path.root) != "return" || !scope_returns_nothing(scope) ||
	    !is_template_instance(scope.function)) {
		problem = reference_resolve(scope, reference.path, &path);
		if (problem.empty())
			problem = format_apply(scope, reference, room, &path, &form);
	}
	if (!problem.empty())
		return problem;
	if (!form.placeholder.empty())
		return scope.result && depends_on(path, scope.result)
			       ? add_result(job, at_exit, path, form)
			       : add_value(job, path, form);
	/* If one instance has a type that cannot be shown, the others still keep their caption. */
	if (is_template_instance(scope.function)) {
		job->layout->text += "{…}";
		return "";
	}
	return format_advice(reference, path.type);
}

bool caption_compile(const caption_scope &scope, const std::string &caption, location_t location,
		     caption_layout *layout, caption_operands *operands, caption_result *result)
{
	compilation job = { layout, operands, {} }, at_exit = {};
	const char *rest = caption.c_str();

	if (result)
		at_exit = { &result->layout, &result->operands, {}, 0,
			    scope.result,    &result->at_entry };
	for (caption_piece piece; caption_next_piece(&rest, &piece);) {
		std::string text = text_of(piece.text);
		std::string problem = piece.problem ? piece.problem : "";

		if (problem.empty() && piece.path.root.length)
			problem = add_reference(&job, &at_exit, scope, piece);
		else
			layout->text += text;
		if (problem.empty())
			continue;
		if (annotations_first_report(location, text))
			error_at(location, "%qs in the caption of %qD: %s", text.c_str(),
				 scope.function, problem.c_str());
		return false;
	}
	return true;
}

void caption_of_number(tree number, caption_layout *layout, caption_operands *operands)
{
	compilation job = { layout, operands, {} };
	tree type = TREE_TYPE(number);
	const char *placeholder = SCALAR_FLOAT_TYPE_P(type) ? "f8"
				  : POINTER_TYPE_P(type)    ? "p"
				  : TYPE_UNSIGNED(type)     ? "u8"
							    : "i8";

	if (SCALAR_FLOAT_TYPE_P(type))
		number = load(&job, build1(NOP_EXPR, double_type_node, number));
	add_value(&job, { type, number }, { CTRACE_VALUE_BYTES, WORD_BYTES, placeholder });
}
