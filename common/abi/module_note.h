/*
 * Each module has an ELF note that points to its state. Modules export no ctrace symbol, so the
 * runtime and other modules find them through this note.
 */
#ifndef CTRACE_MODULE_NOTE_H
#define CTRACE_MODULE_NOTE_H

#include <link.h>

#include "common/abi/attach_abi.h"

#define MODULE_NOTE_TYPE 2
#define MODULE_NOTE_OWNER 0x656361727463ULL /* "ctrace", padded to eight bytes */

struct module_note {
	Elf64_Nhdr header;
	uint64_t owner;
	ctrace_offset state;
} __attribute__((packed, aligned(4)));

/* Returns NULL if the executable or library has no probes. */
static inline __attribute__((always_inline)) struct module_state *
module_state_of(const struct dl_phdr_info *object)
{
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];
		uintptr_t at = object->dlpi_addr + segment->p_vaddr;
		uintptr_t end = segment->p_type == PT_NOTE ? at + segment->p_memsz : at;

		/* Other notes may have a different alignment, so try every word. */
		for (; at + sizeof(struct module_note) <= end; at += sizeof(uint32_t)) {
			const struct module_note *note = (const struct module_note *)at;

			if (note->owner == MODULE_NOTE_OWNER &&
			    note->header.n_type == MODULE_NOTE_TYPE)
				return (struct module_state *)(at +
							       offsetof(struct module_note, state) +
							       note->state);
		}
	}
	return NULL;
}

#endif
