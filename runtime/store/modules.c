#include "runtime/store/modules.h"

#include <elf.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "runtime/store/process.h"
#include "runtime/sys/arena.h"
#include "runtime/sys/code.h"
#include "runtime/sys/kernel.h"

struct code_range {
	uintptr_t start;
	uintptr_t end;
	const struct ctrace_body *body;
};

enum load_state {
	MODULE_ATTACHED,
	MODULE_DETACHED,
	MODULE_GONE
};

struct module {
	struct module *next;
	const struct ctrace_module *description;
	const struct ctrace_body *any_body;
	uintptr_t return_routine;
	enum load_state state;
	struct body_span bodies;
	uintptr_t start, bytes; /* of all its segments */
	bool shares_gate;
	bool has_been_found;  /* so a site may refer to it */
	uint8_t switch_value; /* as they were last set together */
	bool are_stubs_unwanted;
	struct code_range *ranges; /* sorted */
	size_t range_count;
	size_t range_room;
};

static struct module *modules, *spare_modules;
static struct arena arena;

/* The section may begin or end at the edge of a mapping. */
static bool is_body(const struct ctrace_body *candidate, const struct ctrace_body *neighbour)
{
	bool same_page = (uintptr_t)candidate / MACHINE_PAGE_BYTES ==
			 (uintptr_t)neighbour / MACHINE_PAGE_BYTES;

	return same_page ? candidate->magic == CTRACE_BODY_MAGIC
			 : kernel_word_equals((uintptr_t)candidate, CTRACE_BODY_MAGIC);
}

static void add_range(struct module *module, const struct ctrace_body *body,
		      const struct ctrace_code *code)
{
	uintptr_t start = (uintptr_t)ctrace_follow(&code->start);

	if (start && code->size)
		module->ranges[module->range_count++] =
			(struct code_range){ start, start + code->size, body };
}

/* Shell sort, as qsort() allocates. The linker's order is nearly right already. */
static void sort_ranges(struct code_range *ranges, size_t count)
{
	for (size_t gap = count / 2 | 1;; gap = gap * 4 / 9 | 1) {
		for (size_t i = gap; i < count; i++) {
			struct code_range moved = ranges[i];
			size_t at = i;

			for (; at >= gap && ranges[at - gap].start > moved.start; at -= gap)
				ranges[at] = ranges[at - gap];
			ranges[at] = moved;
		}
		if (gap == 1)
			return;
	}
}

struct body_span modules_bodies_around(const struct ctrace_body *any_body)
{
	struct body_span span = { any_body, any_body };

	while (is_body(span.first - 1, span.first))
		span.first--;
	while (is_body(span.last + 1, span.last))
		span.last++;
	return span;
}

static bool index_bodies(struct module *module)
{
	struct body_span span = modules_bodies_around(module->any_body);

	module->bodies = span;
	module->range_room = 2 * (span.last - span.first + 1);
	module->ranges = kernel_allocate(module->range_room * sizeof *module->ranges);
	if (!module->ranges)
		return false;
	for (const struct ctrace_body *body = span.first; body <= span.last; body++) {
		add_range(module, body, &body->hot);
		add_range(module, body, &body->cold);
		process.may_protect_pages |= (body->flags & CTRACE_BODY_PROTECTS) != 0;
	}
	sort_ranges(module->ranges, module->range_count);
	return true;
}

static uintptr_t bytes_of_segments(const Elf64_Ehdr *file)
{
	uintptr_t start = UINTPTR_MAX, end = 0;

	for (unsigned i = 0; file && i < file->e_phnum; i++) {
		const Elf64_Phdr *part =
			(const Elf64_Phdr *)((const char *)file + file->e_phoff) + i;

		if (part->p_type == PT_LOAD) {
			start = MIN(start, part->p_vaddr);
			end = MAX(end, part->p_vaddr + part->p_memsz);
		}
	}
	return end - MIN(start, end);
}

bool module_holds(const struct module *module, uintptr_t address)
{
	return module && address - module->start < module->bytes;
}

bool module_is_attached(const struct module *module)
{
	return !module || module->state == MODULE_ATTACHED;
}

bool module_is_mapped(const struct module *module)
{
	if (module_is_attached(module) || module->state == MODULE_GONE)
		return module_is_attached(module);
	return kernel_word_equals((uintptr_t)module->any_body, CTRACE_BODY_MAGIC);
}

/* A library that is loaded again often gets its old address, and must not pass for the old one. */
static void forget_unloaded(const struct module *newcomer)
{
	for (struct module **link = &modules; *link;) {
		struct module *module = *link;

		if (module->any_body != newcomer->any_body && module_is_mapped(module)) {
			link = &module->next;
			continue;
		}
		*link = module->next;
		module->state = MODULE_GONE;
		kernel_free(module->ranges, module->range_room * sizeof *module->ranges);
		if (!module->has_been_found) {
			module->next = spare_modules;
			spare_modules = module;
		}
	}
}

bool modules_add(const struct ctrace_module *description)
{
	struct module draft = { .description = description,
				.any_body = description->any_body,
				.return_routine = description->return_routine,
				.start = (uintptr_t)description->elf_header,
				.bytes = bytes_of_segments(description->elf_header) };

	if (!index_bodies(&draft))
		return false;
#ifndef CTRACE_PORTABLE
	kernel_replace(&description->gate->thread_mask, MACHINE_PAGE_BYTES);
	kernel_call(SYS_madvise, &description->gate->thread_mask, MACHINE_PAGE_BYTES,
		    MADV_WIPEONFORK);
#endif
	process_lock();
	forget_unloaded(&draft);

	struct module *module =
		spare_modules ? spare_modules : arena_allocate(&arena, sizeof *module);

	if (spare_modules)
		spare_modules = module->next;
	if (module) {
		draft.next = modules;
		*module = draft;
		/* Release: a child that another thread forks just now gets a whole list. */
		__atomic_store_n(&modules, module, __ATOMIC_RELEASE);
	}
	process_advance_generation();
	process_unlock();
	return module;
}

void modules_remove(const struct ctrace_module *description)
{
	for (struct module *module = modules; module; module = module->next)
		if (module->description == description)
			module->state = MODULE_DETACHED;
}

void modules_for_each_attached(void (*visit)(struct ctrace_hooks *hooks))
{
	for (const struct module *module = modules; module; module = module->next)
		if (module_is_attached(module))
			visit(module->description->hooks);
}

/* Whether a request of `record -p` waits for the stub, which then closes the gate itself. */
static bool is_asked(const struct module *module)
{
	const struct attach_anchor *anchor =
		((const struct module_state *)module->description)->anchor;

	return anchor && anchor->request.phase != ATTACH_NONE;
}

/* Emulators refuse to map memory a second time. The gate then stays open, which is only slower. */
static void set_gate(struct module *module, enum gate_setting setting)
{
	struct ctrace_gate *gate = module->description->gate;
	struct ctrace_hooks *hooks = module->description->hooks;
	size_t bytes = machine_page_bytes();

	if (setting == GATE_SHARED && !module->shares_gate)
		module->shares_gate =
			kernel_call(SYS_mremap, process.buffers.gate, 0, bytes,
				    MREMAP_MAYMOVE | MREMAP_FIXED, gate) == (long)gate;
	if (setting != GATE_SHARED && module->shares_gate) {
		kernel_replace(gate, bytes);
		module->shares_gate = false;
	}
	if (!module->shares_gate)
		__atomic_store_n(&gate->is_open, setting != GATE_CLOSED || is_asked(module),
				 __ATOMIC_RELEASE);
	/* `record -p` opens a closed gate, and the stub then takes its request. */
	if (setting == GATE_CLOSED) {
		hooks->hook[CTRACE_HOOK_ENTER] = module->description->stub;
		hooks->hook[CTRACE_HOOK_ENTER_POINT] = module->description->point_stub;
	}
	hooks->buffers = process.control ? process.buffers.segment : (struct ctrace_segment){ 0 };
#ifndef CTRACE_PORTABLE
	if (process.counting)
		gate->thread_mask = wipe_on_fork.thread_mask;
#endif
}

void modules_set_gates(enum gate_setting setting)
{
	for (struct module *module = modules; module; module = module->next)
		if (module_is_attached(module))
			set_gate(module, setting);
}

void modules_look_for_request(uintptr_t address)
{
	const struct module *module = modules_find(address).module;

	if (module && module->description->look_for_request)
		module->description->look_for_request();
}

bool modules_are_all_detached(void)
{
	for (const struct module *module = modules; module; module = module->next)
		if (module_is_attached(module))
			return false;
	return true;
}

bool modules_are_ending(void)
{
	for (const struct module *module = modules; module; module = module->next)
		if (!module_is_attached(module) && module_is_mapped(module))
			return true;
	return false;
}

static void set_switches(const struct ctrace_body *body, uint8_t value)
{
	uint8_t *switches = (uint8_t *)ctrace_follow(&body->switches);

	for (uint32_t i = 0; i < body->switch_count; i++) {
		if (switches[i] & CTRACE_SWITCH_NEEDLESS)
			continue;
		if (value)
			__atomic_fetch_or(&switches[i], value, __ATOMIC_RELAXED);
		else if (switches[i] & CTRACE_SWITCH_ON)
			__atomic_fetch_and(&switches[i], ~CTRACE_SWITCH_ON, __ATOMIC_RELAXED);
	}
}

void modules_set_switches(uint8_t value)
{
	for (struct module *module = modules; module; module = module->next) {
		if (!module_is_attached(module) || module->switch_value == value)
			continue;
		module->switch_value = value;
		for (const struct ctrace_body *body = module->bodies.first;
		     body <= module->bodies.last; body++)
			if (!(body->flags & CTRACE_BODY_STUB))
				set_switches(body, value);
	}
}

void modules_set_stubs(bool are_wanted)
{
	for (struct module *module = modules; module; module = module->next) {
		if (!module_is_attached(module) || module->are_stubs_unwanted != are_wanted)
			continue;
		module->are_stubs_unwanted = !are_wanted;
		for (const struct ctrace_body *body = module->bodies.first;
		     body <= module->bodies.last; body++) {
			uint8_t *own_switch = (uint8_t *)ctrace_follow(&body->switches);

			if (body->flags & CTRACE_BODY_STUB && are_wanted)
				__atomic_fetch_and(own_switch, ~CTRACE_STUB_UNWANTED,
						   __ATOMIC_RELAXED);
			else if (body->flags & CTRACE_BODY_STUB)
				__atomic_fetch_or(own_switch, CTRACE_STUB_UNWANTED,
						  __ATOMIC_RELAXED);
		}
	}
}

static const struct ctrace_body *body_at(const struct module *module, uintptr_t address)
{
	size_t low = 0;
	size_t high = module->range_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (address < module->ranges[middle].start)
			high = middle;
		else if (address >= module->ranges[middle].end)
			low = middle + 1;
		else
			return module->ranges[middle].body;
	}
	return NULL;
}

struct code_owner modules_find(uintptr_t address)
{
	struct code_owner owner = { 0 };

	process_lock();
	for (struct module *module = modules; module && !owner.module; module = module->next) {
		const struct ctrace_body *body = body_at(module, address);

		if (body && module_is_mapped(module)) {
			owner = (struct code_owner){ module, body };
			module->has_been_found = true;
		}
	}
	process_unlock();
	return owner;
}

struct code_owner modules_find_entry(uintptr_t address)
{
	struct code_owner owner = { 0 };

	for (uintptr_t at = address; !owner.body && code_is_entry_of(address, at); at++)
		owner = modules_find(at);
	return owner;
}

static bool defines(const struct module *module, const struct ctrace_function *function)
{
	for (const struct ctrace_body *body = module->bodies.first; body <= module->bodies.last;
	     body++) {
		const struct ctrace_function *own = ctrace_follow(&body->function);

		if (own && own->name_hash == function->name_hash &&
		    !(own->flags & (CTRACE_FUNCTION_LIBRARY | CTRACE_FUNCTION_STATIC)) &&
		    strcmp(text_at(&own->name), text_at(&function->name)) == 0)
			return true;
	}
	return false;
}

bool modules_define_elsewhere(const struct module *own, const struct ctrace_function *function)
{
	bool is_defined = false;

	process_lock();
	for (const struct module *module = modules; module && !is_defined; module = module->next)
		is_defined =
			module != own && module_is_attached(module) && defines(module, function);
	process_unlock();
	return is_defined;
}

bool modules_is_in_return_routine(uintptr_t address)
{
	bool is_inside = false;

	process_lock();
	for (const struct module *module = modules; module; module = module->next)
		is_inside |= address - module->return_routine < CTRACE_RETURN_ROUTINE_BYTES;
	process_unlock();
	return is_inside;
}

const struct ctrace_place *body_place_of_call(const struct ctrace_body *body,
					      uintptr_t return_address)
{
	const struct ctrace_call *calls = ctrace_follow(&body->calls);

	for (uint32_t i = 0; i < body->call_count; i++)
		if ((uintptr_t)ctrace_follow(&calls[i].return_address) - return_address <=
		    MACHINE_BYTES_AFTER_CALL)
			return &calls[i].place;
	return NULL;
}
