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

inline bool is_named(tree function, const char *name)
{
	return function && DECL_P(function) && DECL_NAME(function) &&
	       id_equal(DECL_NAME(function), name);
}

/* On the declaration or on its type. */
inline bool has_attribute(tree function, const char *name)
{
	return lookup_attribute(name, DECL_ATTRIBUTES(function)) ||
	       lookup_attribute(name, TYPE_ATTRIBUTES(TREE_TYPE(function)));
}

/* The C++ front end's DECL_NAMESPACE_INLINE_P. Its header would tie the plugin to that compiler. */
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
