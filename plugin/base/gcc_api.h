/* GCC's headers, in the order that they need, and the differences between its versions. */
#ifndef CTRACE_GCC_API_H
#define CTRACE_GCC_API_H

/* GCC poisons names that the standard headers use, so it includes those itself. */
#define INCLUDE_ALGORITHM
#define INCLUDE_MAP
#define INCLUDE_MEMORY
#define INCLUDE_SET
#define INCLUDE_STRING
#define INCLUDE_VECTOR
/* GCC 11 does not know INCLUDE_MEMORY. */
#include <memory>

// clang-format off
#include <gcc-plugin.h>
#include <backend.h>
#include <target.h>
#include <rtl.h>
#include <tree.h>
#include <gimple.h>
#include <df.h>
#include <tree-pass.h>
#include <memmodel.h>
#include <ssa.h>
#include <emit-rtl.h>
#include <regs.h>
#include <function-abi.h>
#include <cgraph.h>
#include <context.h>
#include <diagnostic.h>
#include <fold-const.h>
#include <stor-layout.h>
#include <attribs.h>
#include <gimplify.h>
#include <gimple-iterator.h>
#include <gimple-walk.h>
#include <langhooks.h>
#include <output.h>
#include <debug.h>
#include <except.h>
#include <explow.h>
#include <file-prefix-map.h>
#include <insn-config.h>
#include <recog.h>
#include <opts.h>
#include <toplev.h>
#include <varasm.h>
#include <bversion.h>
// clang-format on

/* Returns "" for a declaration that has no name. */
inline const char *name_of(tree declaration)
{
	return DECL_NAME(declaration) ? IDENTIFIER_POINTER(DECL_NAME(declaration)) : "";
}

inline bool is_named(tree function, const char *name)
{
	return function && DECL_P(function) && strcmp(name_of(function), name) == 0;
}

/* Looks at the declaration and at its type. */
inline bool has_attribute(tree function, const char *name)
{
	return lookup_attribute(name, DECL_ATTRIBUTES(function)) ||
	       lookup_attribute(name, TYPE_ATTRIBUTES(TREE_TYPE(function)));
}

inline bool is_declared_by_system(tree function)
{
	return DECL_IN_SYSTEM_HEADER(function) || fndecl_built_in_p(function) ||
	       DECL_IS_UNDECLARED_BUILTIN(function);
}

/* Returns a copy of the list, so that the caller may add and remove statements. */
inline std::vector<gimple *> statements_of(function *current)
{
	std::vector<gimple *> statements;
	basic_block block;

	FOR_EACH_BB_FN (block, current)
		for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
			statements.push_back(gsi_stmt(at));
	return statements;
}

/* The same for a body that has no flow graph yet, with the statements that are nested in others. */
inline std::vector<gimple *> statements_of(gimple_seq body)
{
	std::vector<gimple *> statements;
	walk_stmt_info walk = {};
	auto collect = [](gimple_stmt_iterator *at, bool *, walk_stmt_info *into) {
		static_cast<std::vector<gimple *> *>(into->info)->push_back(gsi_stmt(*at));
		return NULL_TREE;
	};

	walk.info = &statements;
	walk_gimple_seq(body, collect, nullptr, &walk);
	return statements;
}

/* Returns NULL unless `statement` is a direct call. */
inline tree function_called_by(const gimple *statement)
{
	return is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
}

/* Whether `insn` is the note between a function's hot and cold sections. */
inline bool is_section_switch(const rtx_insn *insn)
{
	return NOTE_P(insn) && NOTE_KIND(insn) == NOTE_INSN_SWITCH_TEXT_SECTIONS;
}

/* DECL_NAMESPACE_INLINE_P, without the header that would tie the plugin to the C++ front end. */
#define CXX_NAMESPACE_IS_INLINE(scope) TREE_LANG_FLAG_0(scope)

#if BUILDING_GCC_MAJOR >= 15
#define HAS_MUSTTAIL_CALL(function) ((function)->has_musttail)
#else
#define HAS_MUSTTAIL_CALL(function) false
#endif

#if BUILDING_GCC_MAJOR >= 14
#define X86_SAVES_EVERY_REGISTER(function)                                                         \
	((function)->machine->call_saved_registers == TYPE_NO_CALLER_SAVED_REGISTERS)
#else
#define X86_SAVES_EVERY_REGISTER(function) ((function)->machine->no_caller_saved_registers)
#endif

#endif
