/* A part of start.c: the hook through which `ctrace record -p` brings a runtime in. */
#ifndef CTRACE_MODULE_STUB_H
#define CTRACE_MODULE_STUB_H

#include <signal.h>
#include <sys/mman.h>
#include <sys/shm.h>

#include "runtime/session/anchor_lock.h"

/* Where a service may not make memory executable, it may still map a file so. */
INLINE long map_image(const struct attach_head *head)
{
	long fd = kernel_call(SYS_memfd_create, "ctrace", MFD_CLOEXEC);

	if (fd < 0)
		return fd;

	long written =
		kernel_call(SYS_write, fd, (const char *)head + head->image_at, head->image_bytes);
	long image = written != (long)head->image_bytes
			     ? -ENOMEM
			     : kernel_call(SYS_mmap, 0, head->image_bytes, PROT_READ | PROT_WRITE,
					   MAP_PRIVATE, fd, 0);
	long code = image < 0 ? image
			      : kernel_call(SYS_mmap, image + head->code_at, head->code_bytes,
					    PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, fd,
					    head->code_at);

	kernel_call(SYS_close, fd);
	if (code < 0 && image >= 0)
		kernel_call(SYS_munmap, image, head->image_bytes);
	return code < 0 ? code : image;
}

INLINE long enter_runtime(const struct attach_head *head, struct attach_anchor *anchor)
{
	if (head->token != anchor->token)
		return -EIDRM;
	if (anchor->runtime)
		return anchor->runtime->begin(head, anchor);

	long image = map_image(head);
	long result = image < 0 ? image : ((attach_entry *)(image + head->entry_at))(head, anchor);

	if (image >= 0 && !anchor->runtime)
		kernel_call(SYS_munmap, image, head->image_bytes);
	return result;
}

INLINE void take_request(struct attach_anchor *anchor, struct attach_request request)
{
	long head = kernel_call(SYS_shmat, request.segment, NULL, SHM_RDONLY);
	long result = head < 0 ? head : enter_runtime((const struct attach_head *)head, anchor);

	if (head >= 0)
		kernel_call(SYS_shmdt, head);
	anchor->answer = result;
	__atomic_store_n(&anchor->answered_token, anchor->token, __ATOMIC_RELEASE);
}

INLINE bool is_withdrawn(struct attach_request request)
{
	struct shmid_ds segment;

	return kernel_call(SYS_shmctl, request.segment, IPC_STAT, &segment) < 0;
}

/* `record` may have been killed at any step, so this closes the gates that it has opened. */
INLINE void answer(struct attach_anchor *anchor)
{
	struct attach_request request;

	__atomic_load(&anchor->request, &request, __ATOMIC_SEQ_CST);
	if (request.phase == ATTACH_NONE ||
	    (request.phase == ATTACH_PREPARING && !is_withdrawn(request)))
		return;
	if (request.phase == ATTACH_READY && anchor->answered_token != anchor->token)
		take_request(anchor, request);
	for (const struct module_state *each = anchor->modules; each; each = each->next)
		if (each->module.hooks->hook[CTRACE_HOOK_ENTER] == each->module.stub)
			each->module.gate->is_open = 0;
	__atomic_compare_exchange_n(&anchor->request.phase, &request.phase, ATTACH_NONE, false,
				    __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
}

static KEEPS_REGISTERS void __ctrace_look_for_request(void)
{
	struct attach_anchor *anchor = __atomic_load_n(&__ctrace_state.anchor, __ATOMIC_ACQUIRE);
	uint64_t all = UINT64_MAX, mask = 0;

	if (!anchor || !__atomic_load_n(&anchor->request.phase, __ATOMIC_RELAXED))
		return;
	kernel_call(SYS_rt_sigprocmask, SIG_SETMASK, &all, &mask, sizeof mask);
	if (anchor_try_lock(anchor, kernel_call(SYS_getpid))) {
		answer(anchor);
		anchor_unlock(anchor);
	}
	kernel_call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

/* If a runtime has come, its hook gets this very call. */
#define STUB_FOR(kind)                                                                             \
	__asm__("call __ctrace_look_for_request\n\t"                                               \
		"cmpb $0, " CTRACE_HOOKS_SYMBOL "(%%rip)\n\t"                                      \
		"je 1f\n\t"                                                                        \
		"jmp *" CTRACE_HOOKS_SYMBOL "+%c0(%%rip)\n"                                        \
		"1:\tret" ::"i"(offsetof(struct ctrace_hooks, hook[kind])))

static __attribute__((naked)) void __ctrace_stub(void)
{
	STUB_FOR(CTRACE_HOOK_ENTER);
}

static __attribute__((naked)) void __ctrace_point_stub(void)
{
	STUB_FOR(CTRACE_HOOK_ENTER_POINT);
}

#endif
