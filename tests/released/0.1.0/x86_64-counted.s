	.file	"sample.c"
	.text
	.p2align 4
	.type	leaf, @function
leaf:
.LFB27:
	.cfi_startproc
#APP
	.Lctrace3:
	cmpb $0, __ctrace_hooks_1+0(%rip)
	je .Lctrace1
	call *__ctrace_hooks_1+8(%rip)
	nopl .Lctrace0(%rip)
	.Lctrace1:
#NO_APP
#APP
	addq $4, %fs:__ctrace_counters_1@tpoff+0
#NO_APP
	movl	sink(%rip), %eax
	addl	$1, %eax
	movl	%eax, sink(%rip)
#APP
	cmpb $0, __ctrace_hooks_1+0(%rip)
	jne .Lctrace2
#NO_APP
	ret
#APP
	.Lctrace2:
	call *__ctrace_hooks_1+16(%rip)
	nopl .Lctrace0(%rip)
#NO_APP
	ret
#APP
	.Lctrace4:
		.pushsection .ctrace.bodies.1,"a?",@progbits,unique,1
	.balign 4
.Lctrace0:
	.long 2625293825
	.long 0
	.long 0
	.long .Lctrace6-.
	.long .Lctrace3-.
	.long .Lctrace4-.Lctrace3
	.long 0
	.long 0
	.long .Lctrace5-.
	.long 0
	.popsection
	.pushsection .rodata.ctrace,"a?",@progbits,unique,1
	.balign 4
.Lctrace6:
	.long .Lctrace7-.
	.long .Lctrace7-.
	.long .Lctrace7-.
	.long 0
	.long .Lctrace8-.
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 32
	.long 2
	.long 2891620769
	.long 157643503
.Lctrace5:
	.popsection
	.pushsection .rodata.ctrace.str1.1,"aMS",@progbits,1
.Lctrace7:	.string "leaf"
.Lctrace8:	.string "sample.c"
	.popsection
#NO_APP
	.cfi_endproc
.LFE27:
	.size	leaf, .-leaf
	.p2align 4
	.type	relay, @function
relay:
.LFB30:
	.cfi_startproc
#APP
	.Lctrace16:
	cmpb $0, __ctrace_hooks_1+0(%rip)
	je .Lctrace10
	call *__ctrace_hooks_1+8(%rip)
	nopl .Lctrace9(%rip)
	.Lctrace10:
#NO_APP
#APP
	addq $1, %fs:__ctrace_counters_1@tpoff+8
	cmpb $0, __ctrace_hooks_1+0(%rip)
	je .Lctrace15
	call *__ctrace_hooks_1+24(%rip)
	nopl .Lctrace11(%rip)
	.Lctrace15:
#NO_APP
	jmp	leaf
#APP
	.Lctrace17:
		.pushsection .ctrace.bodies.1,"a?",@progbits,unique,1
	.balign 4
.Lctrace9:
	.long 2625293825
	.long 0
	.long 0
	.long .Lctrace12-.
	.long .Lctrace16-.
	.long .Lctrace17-.Lctrace16
	.long 0
	.long 0
	.long .Lctrace18-.
	.long 0
	.popsection
	.pushsection .rodata.ctrace,"a?",@progbits,unique,1
	.balign 4
.Lctrace12:
	.long .Lctrace13-.
	.long .Lctrace13-.
	.long .Lctrace13-.
	.long 0
	.long .Lctrace14-.
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 53
	.long 2
	.long 2891620769
	.long 2395892705
.Lctrace11:
	.long .Lctrace9-.
	.long .Lctrace12-.
	.long .Lctrace14-.
	.long 55
	.long 157643503
.Lctrace18:
	.popsection
	.pushsection .rodata.ctrace.str1.1,"aMS",@progbits,1
.Lctrace13:	.string "relay"
.Lctrace14:	.string "sample.c"
	.popsection
#NO_APP
	.cfi_endproc
.LFE30:
	.size	relay, .-relay
	.p2align 4
	.type	dispatch, @function
dispatch:
.LFB31:
	.cfi_startproc
#APP
	.Lctrace26:
	cmpb $0, __ctrace_hooks_1+0(%rip)
	je .Lctrace20
	call *__ctrace_hooks_1+8(%rip)
	nopl .Lctrace19(%rip)
	.Lctrace20:
#NO_APP
#APP
	addq $1, %fs:__ctrace_counters_1@tpoff+16
	cmpb $0, __ctrace_hooks_1+0(%rip)
	je .Lctrace25
	pushq %rdi
	.cfi_adjust_cfa_offset 8
	call *__ctrace_hooks_1+32(%rip)
	nopl .Lctrace21(%rip)
	addq $8, %rsp
	.cfi_adjust_cfa_offset -8
.Lctrace25:
#NO_APP
	jmp	*%rdi
#APP
	.Lctrace27:
		.pushsection .ctrace.bodies.1,"a?",@progbits,unique,1
	.balign 4
.Lctrace19:
	.long 2625293825
	.long 0
	.long 0
	.long .Lctrace22-.
	.long .Lctrace26-.
	.long .Lctrace27-.Lctrace26
	.long 0
	.long 0
	.long .Lctrace28-.
	.long 0
	.popsection
	.pushsection .rodata.ctrace,"a?",@progbits,unique,1
	.balign 4
.Lctrace22:
	.long .Lctrace23-.
	.long .Lctrace23-.
	.long .Lctrace23-.
	.long 0
	.long .Lctrace24-.
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 58
	.long 2
	.long 2891620769
	.long 224528140
.Lctrace21:
	.long .Lctrace19-.
	.long .Lctrace22-.
	.long .Lctrace24-.
	.long 60
	.long 0
.Lctrace28:
	.popsection
	.pushsection .rodata.ctrace.str1.1,"aMS",@progbits,1
.Lctrace23:	.string "dispatch"
.Lctrace24:	.string "sample.c"
	.popsection
#NO_APP
	.cfi_endproc
.LFE31:
	.size	dispatch, .-dispatch
	.p2align 4
	.type	clean_up, @function
clean_up:
.LFB33:
	.cfi_startproc
#APP
	.Lctrace32:
	cmpb $0, __ctrace_hooks_1+0(%rip)
	je .Lctrace30
	call *__ctrace_hooks_1+8(%rip)
	nopl .Lctrace29(%rip)
	.Lctrace30:
#NO_APP
#APP
	addq $4, %fs:__ctrace_counters_1@tpoff+24
#NO_APP
	movl	sink(%rip), %eax
	addl	(%rdi), %eax
	movl	%eax, sink(%rip)
#APP
	cmpb $0, __ctrace_hooks_1+0(%rip)
	jne .Lctrace31
#NO_APP
	ret
#APP
	.Lctrace31:
	call *__ctrace_hooks_1+16(%rip)
	nopl .Lctrace29(%rip)
#NO_APP
	ret
#APP
	.Lctrace33:
		.pushsection .ctrace.bodies.1,"a?",@progbits,unique,1
	.balign 4
.Lctrace29:
	.long 2625293825
	.long 0
	.long 0
	.long .Lctrace35-.
	.long .Lctrace32-.
	.long .Lctrace33-.Lctrace32
	.long 0
	.long 0
	.long .Lctrace34-.
	.long 0
	.popsection
	.pushsection .rodata.ctrace,"a?",@progbits,unique,1
	.balign 4
.Lctrace35:
	.long .Lctrace36-.
	.long .Lctrace36-.
	.long .Lctrace36-.
	.long 0
	.long .Lctrace37-.
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 68
	.long 2
	.long 2891620769
	.long 1778935561
.Lctrace34:
	.popsection
	.pushsection .rodata.ctrace.str1.1,"aMS",@progbits,1
.Lctrace36:	.string "clean_up"
.Lctrace37:	.string "sample.c"
	.popsection
#NO_APP
	.cfi_endproc
.LFE33:
	.size	clean_up, .-clean_up
	.p2align 4
	.type	quit, @function
quit:
.LFB34:
	.cfi_startproc
#APP
	.Lctrace43:
	cmpb $0, __ctrace_hooks_1+0(%rip)
	je .Lctrace39
	call *__ctrace_hooks_1+8(%rip)
	nopl .Lctrace38(%rip)
	.Lctrace39:
#NO_APP
#APP
	addq $3, %fs:__ctrace_counters_1@tpoff+0
#NO_APP
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	xorl	%edi, %edi
#APP
	cmpb $0, __ctrace_hooks_1+0(%rip)
	je .Lctrace40
	call *__ctrace_hooks_1+40(%rip)
	nopl .Lctrace38(%rip)
	.Lctrace40:
#NO_APP
	call	pthread_exit@PLT
#APP
	.Lctrace41:
	.Lctrace44:
		.pushsection .ctrace.bodies.1,"a?",@progbits,unique,1
	.balign 4
.Lctrace38:
	.long 2625293825
	.long 8
	.long 0
	.long .Lctrace46-.
	.long .Lctrace43-.
	.long .Lctrace44-.Lctrace43
	.long 0
	.long 0
	.long .Lctrace45-.
	.long 1
	.popsection
	.pushsection .rodata.ctrace,"a?",@progbits,unique,1
	.balign 4
.Lctrace46:
	.long .Lctrace47-.
	.long .Lctrace47-.
	.long .Lctrace47-.
	.long 0
	.long .Lctrace42-.
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 73
	.long 2
	.long 2891620769
	.long 2281650289
.Lctrace45:
	.long .Lctrace41-.
	.long .Lctrace42-.
	.long 75
	.long 2814881802
	.popsection
	.pushsection .rodata.ctrace.str1.1,"aMS",@progbits,1
.Lctrace42:	.string "sample.c"
.Lctrace47:	.string "quit"
	.popsection
#NO_APP
	.cfi_endproc
.LFE34:
	.size	quit, .-quit
	.section	.text.unlikely,"ax",@progbits
.LCOLDB0:
	.text
.LHOTB0:
	.p2align 4
	.type	work, @function
work:
.LFB35:
	.cfi_startproc
	.cfi_personality 0x9b,DW.ref.__gcc_personality_v0
	.cfi_lsda 0x1b,.LLSDA35
#APP
	.Lctrace59:
	cmpb $0, __ctrace_hooks_1+0(%rip)
	je .Lctrace49
	call *__ctrace_hooks_1+8(%rip)
	nopl .Lctrace48(%rip)
	.Lctrace49:
#NO_APP
#APP
	addq $6, %fs:__ctrace_counters_1@tpoff+8
#NO_APP
	pushq	%rbx
	.cfi_def_cfa_offset 16
	.cfi_offset 3, -16
	movq	%rdi, %rbx
	movl	$5000, %edi
	subq	$16, %rsp
	.cfi_def_cfa_offset 32
	movl	$1, 12(%rsp)
.LEHB0:
	call	usleep@PLT
#APP
	.Lctrace50:
	addq $1, %fs:__ctrace_counters_1@tpoff+16
#NO_APP
	call	quit
#APP
	.Lctrace52:
.LEHE0:
	addq $2, %fs:__ctrace_counters_1@tpoff+24
#NO_APP
	leaq	12(%rsp), %rdi
.LEHB1:
	call	clean_up
#APP
	.Lctrace53:
.LEHE1:
	addq $4, %fs:__ctrace_counters_1@tpoff+0
#NO_APP
	addq	$16, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 16
	movq	%rbx, %rax
	popq	%rbx
	.cfi_def_cfa_offset 8
	.cfi_restore 3
#APP
	cmpb $0, __ctrace_hooks_1+0(%rip)
	jne .Lctrace54
#NO_APP
	ret
#APP
	.Lctrace54:
	call *__ctrace_hooks_1+16(%rip)
	nopl .Lctrace48(%rip)
#NO_APP
	ret
.L10:
	.cfi_restore_state
#APP
	cmpb $0, __ctrace_hooks_1+0(%rip)
	je .Lctrace58
	call *__ctrace_hooks_1+56(%rip)
	nopl .Lctrace48(%rip)
	.Lctrace58:
#NO_APP
	movq	%rax, %rbx
	jmp	.L9
#APP
	.Lctrace60:
	.globl	__gcc_personality_v0
	.section	.gcc_except_table,"a",@progbits
.LLSDA35:
	.byte	0xff
	.byte	0xff
	.byte	0x1
	.uleb128 .LLSDACSE35-.LLSDACSB35
.LLSDACSB35:
	.uleb128 .LEHB0-.LFB35
	.uleb128 .LEHE0-.LEHB0
	.uleb128 .L10-.LFB35
	.uleb128 0
	.uleb128 .LEHB1-.LFB35
	.uleb128 .LEHE1-.LEHB1
	.uleb128 0
	.uleb128 0
.LLSDACSE35:
	.text
	.cfi_endproc
	.section	.text.unlikely
	.cfi_startproc
	.cfi_personality 0x9b,DW.ref.__gcc_personality_v0
	.cfi_lsda 0x1b,.LLSDAC35
	.type	work.cold, @function
work.cold:
.LFSB35:
	.Lctrace61:
#NO_APP
.L9:
	.cfi_def_cfa_offset 32
	.cfi_offset 3, -16
#APP
	addq $4, %fs:__ctrace_counters_1@tpoff+8
#NO_APP
	leaq	12(%rsp), %rdi
.LEHB2:
	call	clean_up
#APP
	.Lctrace55:
	addq $2, %fs:__ctrace_counters_1@tpoff+16
#NO_APP
	movq	%rbx, %rdi
#APP
	cmpb $0, __ctrace_hooks_1+0(%rip)
	je .Lctrace56
	call *__ctrace_hooks_1+40(%rip)
	nopl .Lctrace48(%rip)
	.Lctrace56:
#NO_APP
	call	_Unwind_Resume@PLT
#APP
	.Lctrace57:
.LEHE2:
	.Lctrace62:
		.pushsection .ctrace.bodies.1,"a?",@progbits,unique,1
	.balign 4
.Lctrace48:
	.long 2625293825
	.long 24
	.long 0
	.long .Lctrace64-.
	.long .Lctrace59-.
	.long .Lctrace60-.Lctrace59
	.long .Lctrace61-.
	.long .Lctrace62-.Lctrace61
	.long .Lctrace63-.
	.long 5
	.popsection
	.pushsection .rodata.ctrace,"a?",@progbits,unique,1
	.balign 4
.Lctrace64:
	.long .Lctrace65-.
	.long .Lctrace65-.
	.long .Lctrace65-.
	.long 0
	.long .Lctrace51-.
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 78
	.long 2
	.long 2891620769
	.long 1261544095
.Lctrace63:
	.long .Lctrace50-.
	.long .Lctrace51-.
	.long 82
	.long 3531520843
	.long .Lctrace52-.
	.long .Lctrace51-.
	.long 83
	.long 2281650289
	.long .Lctrace53-.
	.long .Lctrace51-.
	.long 80
	.long 1778935561
	.long .Lctrace55-.
	.long .Lctrace51-.
	.long 80
	.long 1778935561
	.long .Lctrace57-.
	.long 0
	.long 0
	.long 1512723790
	.popsection
	.pushsection .rodata.ctrace.str1.1,"aMS",@progbits,1
.Lctrace51:	.string "sample.c"
.Lctrace65:	.string "work"
	.popsection
#NO_APP
	.cfi_endproc
.LFE35:
	.section	.gcc_except_table
.LLSDAC35:
	.byte	0xff
	.byte	0xff
	.byte	0x1
	.uleb128 .LLSDACSEC35-.LLSDACSBC35
.LLSDACSBC35:
	.uleb128 .LEHB2-.LCOLDB0
	.uleb128 .LEHE2-.LEHB2
	.uleb128 0
	.uleb128 0
.LLSDACSEC35:
	.section	.text.unlikely
	.text
	.size	work, .-work
	.section	.text.unlikely
	.size	work.cold, .-work.cold
.LCOLDE0:
	.text
.LHOTE0:
	.section	.rodata
	.align 8
.LC1:
	.string	""
	.string	""
	.string	""
	.string	""
	.string	"0\002"
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	"x"
	.string	""
	.string	""
	.string	"\003"
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	"\001"
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	"\001"
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	"\340\001"
	.string	""
	.string	"\345\001"
	.string	""
	.string	"\362\001"
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	"\003"
	.string	"\002"
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	"\367\001"
	.string	""
	.string	"\374\001"
	.string	""
	.string	"\003\002"
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	"\001"
	.string	""
	.string	""
	.string	"\b"
	.string	"\b"
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	"\001"
	.string	""
	.string	""
	.string	""
	.string	""
	.string	"\b"
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	"\t\002"
	.string	""
	.string	"\020\002"
	.string	""
	.string	"\034\002"
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	"\001"
	.string	""
	.string	""
	.string	"\004"
	.string	"\020"
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	"\001"
	.string	""
	.string	""
	.string	""
	.string	""
	.string	"\020"
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	""
	.string	"name"
	.string	"const char *"
	.string	"#{s}"
	.string	"load"
	.string	"double"
	.string	"#{f8}"
	.string	"colour"
	.string	"enum colour"
	.string	"#{E4:0=RED,1=GREEN}"
	.string	"struct table"
	.section	.rodata.str1.1,"aMS",@progbits,1
.LC2:
	.string	"sample.c"
.LC3:
	.string	"table"
	.text
	.p2align 4
	.type	find_row, @function
find_row:
.LFB28:
	.cfi_startproc
#APP
	.Lctrace82:
#NO_APP
	pushq	%rbx
	.cfi_def_cfa_offset 16
	.cfi_offset 3, -16
	movq	%rsi, %rbx
	subq	$32, %rsp
	.cfi_def_cfa_offset 48
#APP
	cmpb $0, __ctrace_hooks_1+0(%rip)
	je .Lctrace75
	leaq 40(%rsp), %r11
	movq %r11, 8(%rsp)
	movq %rsi, %r11
	movq %r11, 16(%rsp)
	movq %rdi, %r11
	movq %r11, 24(%rsp)
	leaq 8(%rsp), %r11
	call *__ctrace_hooks_1+64(%rip)
	nopl .Lctrace67(%rip)
	.Lctrace75:
	addq $5, %fs:__ctrace_counters_1@tpoff+24
#NO_APP
	cmpq	$0, ctrace_inspect_1@GOTPCREL(%rip)
	je	.L15
#APP
	addq $6, %fs:__ctrace_counters_1@tpoff+0
#NO_APP
	movq	%rdi, %r8
	leaq	.LC1(%rip), %rcx
	movl	$43, %edx
	leaq	.LC2(%rip), %rsi
	leaq	.LC3(%rip), %rdi
	call	ctrace_inspect_1@PLT
#APP
	.Lctrace76:
	cmpb $0, __ctrace_hooks_1+0(%rip)
#NO_APP
	jne	.L20
.L21:
.L15:
#APP
	addq $2, %fs:__ctrace_counters_1@tpoff+8
#NO_APP
	movl	$100, %edi
	call	malloc@PLT
#APP
	.Lctrace78:
	addq $3, %fs:__ctrace_counters_1@tpoff+16
#NO_APP
	movq	%rax, %rdi
	movq	%rax, kept(%rip)
	call	free@PLT
#APP
	.Lctrace79:
	addq $2, %fs:__ctrace_counters_1@tpoff+24
#NO_APP
	movq	%rbx, %rdi
	call	malloc@PLT
#APP
	.Lctrace80:
	addq $4, %fs:__ctrace_counters_1@tpoff+0
#NO_APP
	movq	%rax, kept(%rip)
	addq	$32, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 16
	popq	%rbx
	.cfi_def_cfa_offset 8
	.cfi_restore 3
#APP
	cmpb $0, __ctrace_hooks_1+0(%rip)
	jne .Lctrace81
#NO_APP
	ret
#APP
	.Lctrace81:
	call *__ctrace_hooks_1+16(%rip)
	nopl .Lctrace66(%rip)
#NO_APP
	ret
.L20:
	.cfi_restore_state
#APP
	call *__ctrace_hooks_1+40(%rip)
	nopl .Lctrace66(%rip)
#NO_APP
	jmp	.L21
#APP
	.Lctrace83:
		.pushsection .ctrace.bodies.1,"a?",@progbits,unique,1
	.balign 4
.Lctrace66:
	.long 2625293825
	.long 40
	.long 0
	.long .Lctrace68-.
	.long .Lctrace82-.
	.long .Lctrace83-.Lctrace82
	.long 0
	.long 0
	.long .Lctrace84-.
	.long 4
	.popsection
	.pushsection .rodata.ctrace,"a?",@progbits,unique,1
	.balign 4
.Lctrace68:
	.long .Lctrace70-.
	.long .Lctrace70-.
	.long .Lctrace70-.
	.long .Lctrace71-.
	.long .Lctrace72-.
	.long .Lctrace73-.
	.long .Lctrace74-.
	.long .Lctrace69-.
	.long 4
	.long 287
	.long 41
	.long 3
	.long 2891620769
	.long 1152591592
.Lctrace69:
	.long 0
	.long 524288
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 131331
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 65792
	.long 262144
	.long 16
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 65792
	.long 524288
	.long 8
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
.Lctrace67:
	.long .Lctrace66-.
	.long .Lctrace68-.
	.long 0
	.long 0
	.long 0
.Lctrace84:
	.long .Lctrace76-.
	.long .Lctrace77-.
	.long 1073741960
	.long 2478280379
	.long .Lctrace78-.
	.long .Lctrace72-.
	.long 44
	.long 2203516593
	.long .Lctrace79-.
	.long .Lctrace72-.
	.long 44
	.long 1868566645
	.long .Lctrace80-.
	.long .Lctrace72-.
	.long 45
	.long 2203516593
	.popsection
	.pushsection .rodata.ctrace.str1.1,"aMS",@progbits,1
.Lctrace70:	.string "find_row"
.Lctrace71:	.string "find"
.Lctrace72:	.string "sample.c"
.Lctrace73:	.string "database,io"
.Lctrace74:	.string "row #\173i8\175 in #\173s\175, #\173E4:0=RED,1=GREEN\175 at #\173f8\175"
.Lctrace77:	.string "./ctrace.h"
	.popsection
#NO_APP
	.cfi_endproc
.LFE28:
	.size	find_row, .-find_row
	.p2align 4
	.type	give_up, @function
give_up:
.LFB32:
	.cfi_startproc
#APP
	.Lctrace90:
	cmpb $0, __ctrace_hooks_1+0(%rip)
	je .Lctrace86
	call *__ctrace_hooks_1+8(%rip)
	nopl .Lctrace85(%rip)
	.Lctrace86:
#NO_APP
#APP
	addq $4, %fs:__ctrace_counters_1@tpoff+8
#NO_APP
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	movl	$1, %esi
	leaq	way_out(%rip), %rdi
#APP
	cmpb $0, __ctrace_hooks_1+0(%rip)
	je .Lctrace87
	call *__ctrace_hooks_1+40(%rip)
	nopl .Lctrace85(%rip)
	.Lctrace87:
#NO_APP
	call	longjmp@PLT
#APP
	.Lctrace88:
	.Lctrace91:
		.pushsection .ctrace.bodies.1,"a?",@progbits,unique,1
	.balign 4
.Lctrace85:
	.long 2625293825
	.long 8
	.long 0
	.long .Lctrace93-.
	.long .Lctrace90-.
	.long .Lctrace91-.Lctrace90
	.long 0
	.long 0
	.long .Lctrace92-.
	.long 1
	.popsection
	.pushsection .rodata.ctrace,"a?",@progbits,unique,1
	.balign 4
.Lctrace93:
	.long .Lctrace94-.
	.long .Lctrace94-.
	.long .Lctrace94-.
	.long 0
	.long .Lctrace89-.
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 63
	.long 2
	.long 2891620769
	.long 120733407
.Lctrace92:
	.long .Lctrace88-.
	.long .Lctrace89-.
	.long 65
	.long 1939116560
	.popsection
	.pushsection .rodata.ctrace.str1.1,"aMS",@progbits,1
.Lctrace89:	.string "sample.c"
.Lctrace94:	.string "give_up"
	.popsection
#NO_APP
	.cfi_endproc
.LFE32:
	.size	give_up, .-give_up
	.section	.rodata.str1.1
.LC4:
	.string	""
.LC5:
	.string	"users"
.LC7:
	.string	"busy"
.LC8:
	.string	"die"
	.section	.text.startup,"ax",@progbits
	.p2align 4
	.globl	main
	.type	main, @function
main:
.LFB36:
	.cfi_startproc
#APP
	.Lctrace122:
	cmpb $0, __ctrace_hooks_1+0(%rip)
	je .Lctrace96
	call *__ctrace_hooks_1+8(%rip)
	nopl .Lctrace95(%rip)
	.Lctrace96:
#NO_APP
#APP
	addq $7, %fs:__ctrace_counters_1@tpoff+16
#NO_APP
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset 6, -16
	leaq	.LC4(%rip), %rax
	pushq	%rbx
	.cfi_def_cfa_offset 24
	.cfi_offset 3, -24
	subq	$88, %rsp
	.cfi_def_cfa_offset 112
	movq	%rax, 8(%rsp)
	cmpl	$1, %edi
	jle	.L25
#APP
	addq $2, %fs:__ctrace_counters_1@tpoff+24
#NO_APP
	movq	8(%rsi), %rax
	movq	%rax, 8(%rsp)
.L25:
#APP
	addq $10, %fs:__ctrace_counters_1@tpoff+0
#NO_APP
	leaq	.LC5(%rip), %rax
	leaq	48(%rsp), %rdi
	movl	$42, %esi
	xorl	%ebx, %ebx
	movq	%rax, 48(%rsp)
	movq	.LC6(%rip), %rax
	leaq	relay(%rip), %rbp
	movl	$1, 64(%rsp)
	movq	%rax, 56(%rsp)
	call	find_row
#APP
	.Lctrace97:
#NO_APP
.L26:
#APP
	cmpb $0, __ctrace_hooks_1+0(%rip)
	je .Lctrace104
	leaq 104(%rsp), %r11
	movq %r11, 16(%rsp)
	movq %rbx, %r11
	movq %r11, 24(%rsp)
	leaq 16(%rsp), %r11
	call *__ctrace_hooks_1+64(%rip)
	nopl .Lctrace99(%rip)
	.Lctrace104:
	addq $3, %fs:__ctrace_counters_1@tpoff+8
#NO_APP
	movl	sink(%rip), %eax
	addl	%ebx, %eax
	movl	%eax, sink(%rip)
#APP
	cmpb $0, __ctrace_hooks_1+0(%rip)
	je .Lctrace106
	leaq 104(%rsp), %r11
	call *__ctrace_hooks_1+72(%rip)
	nopl .Lctrace105(%rip)
	.Lctrace106:
	addq $3, %fs:__ctrace_counters_1@tpoff+16
#NO_APP
	movq	%rbp, %rdi
	addq	$1, %rbx
	call	dispatch
#APP
	.Lctrace107:
	cmpb $0, __ctrace_hooks_1+.Lctrace_seen_4750(%rip)
#NO_APP
	jne	.L42
.L43:
#APP
	addq $2, %fs:__ctrace_counters_1@tpoff+24
#NO_APP
	cmpq	$3, %rbx
	jne	.L26
#APP
	addq $2, %fs:__ctrace_counters_1@tpoff+0
#NO_APP
	leaq	way_out(%rip), %rdi
	call	_setjmp@PLT
#APP
	.Lctrace108:
	cmpb $0, __ctrace_hooks_1+0(%rip)
#NO_APP
	jne	.L44
.L45:
#APP
	addq $2, %fs:__ctrace_counters_1@tpoff+8
#NO_APP
	testl	%eax, %eax
	je	.L28
.L30:
#APP
	addq $5, %fs:__ctrace_counters_1@tpoff+0
#NO_APP
	xorl	%ecx, %ecx
	leaq	40(%rsp), %rdi
	leaq	work(%rip), %rdx
	xorl	%esi, %esi
	call	pthread_create@PLT
#APP
	.Lctrace109:
	addq $3, %fs:__ctrace_counters_1@tpoff+8
#NO_APP
	movq	40(%rsp), %rdi
	xorl	%esi, %esi
	call	pthread_join@PLT
#APP
	.Lctrace110:
	addq $1, %fs:__ctrace_counters_1@tpoff+16
#NO_APP
	call	fork@PLT
#APP
	.Lctrace111:
#NO_APP
	testl	%eax, %eax
	je	.L40
#APP
	addq $4, %fs:__ctrace_counters_1@tpoff+24
#NO_APP
	xorl	%edi, %edi
	call	wait@PLT
#APP
	.Lctrace112:
	addq $3, %fs:__ctrace_counters_1@tpoff+0
#NO_APP
	movq	8(%rsp), %rdi
	leaq	.LC7(%rip), %rsi
	call	strcmp@PLT
#APP
	.Lctrace113:
	addq $2, %fs:__ctrace_counters_1@tpoff+8
#NO_APP
	testl	%eax, %eax
	jne	.L32
#APP
	addq $1, %fs:__ctrace_counters_1@tpoff+16
#NO_APP
	movl	$12000, %ebx
	.p2align 4,,10
	.p2align 3
.L33:
#APP
	addq $1, %fs:__ctrace_counters_1@tpoff+24
#NO_APP
	call	leaf
#APP
	.Lctrace114:
	addq $2, %fs:__ctrace_counters_1@tpoff+0
#NO_APP
	subl	$1, %ebx
	jne	.L33
.L32:
#APP
	addq $3, %fs:__ctrace_counters_1@tpoff+8
#NO_APP
	movq	8(%rsp), %rdi
	leaq	.LC8(%rip), %rsi
	call	strcmp@PLT
#APP
	.Lctrace115:
	addq $2, %fs:__ctrace_counters_1@tpoff+16
#NO_APP
	testl	%eax, %eax
	je	.L41
.L34:
#APP
	addq $5, %fs:__ctrace_counters_1@tpoff+8
#NO_APP
	addq	$88, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 24
	xorl	%eax, %eax
	popq	%rbx
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	.cfi_restore 6
	.cfi_restore 3
#APP
	cmpb $0, __ctrace_hooks_1+0(%rip)
	jne .Lctrace116
#NO_APP
	ret
#APP
	.Lctrace116:
	call *__ctrace_hooks_1+16(%rip)
	nopl .Lctrace95(%rip)
#NO_APP
	ret
.L40:
	.cfi_restore_state
#APP
	addq $3, %fs:__ctrace_counters_1@tpoff+16
#NO_APP
	call	leaf
#APP
	.Lctrace117:
	addq $2, %fs:__ctrace_counters_1@tpoff+24
#NO_APP
	xorl	%edi, %edi
#APP
	cmpb $0, __ctrace_hooks_1+0(%rip)
	je .Lctrace118
	call *__ctrace_hooks_1+40(%rip)
	nopl .Lctrace95(%rip)
	.Lctrace118:
#NO_APP
	call	_exit@PLT
#APP
	.Lctrace119:
#NO_APP
.L28:
#APP
	addq $1, %fs:__ctrace_counters_1@tpoff+16
#NO_APP
	call	give_up
#APP
	.Lctrace120:
	addq $1, %fs:__ctrace_counters_1@tpoff+24
#NO_APP
	jmp	.L30
.L41:
#APP
	addq $2, %fs:__ctrace_counters_1@tpoff+24
#NO_APP
	movl	$9, %edi
	call	raise@PLT
#APP
	.Lctrace121:
	addq $1, %fs:__ctrace_counters_1@tpoff+0
#NO_APP
	jmp	.L34
.L42:
#APP
	call *__ctrace_hooks_1+40(%rip)
	nopl .Lctrace95(%rip)
#NO_APP
	jmp	.L43
.L44:
#APP
	call *__ctrace_hooks_1+48(%rip)
	nopl .Lctrace95(%rip)
#NO_APP
	jmp	.L45
#APP
	.Lctrace123:
		.pushsection .ctrace.bodies.1,"a?",@progbits,unique,2
	.balign 4
.Lctrace95:
	.long 2625293825
	.long 104
	.long 0
	.long .Lctrace125-.
	.long .Lctrace122-.
	.long .Lctrace123-.Lctrace122
	.long 0
	.long 0
	.long .Lctrace124-.
	.long 14
	.popsection
	.pushsection .rodata.ctrace,"a?",@progbits,unique,2
	.balign 4
.Lctrace100:
	.long .Lctrace102-.
	.long .Lctrace102-.
	.long .Lctrace102-.
	.long 0
	.long .Lctrace98-.
	.long 0
	.long .Lctrace103-.
	.long .Lctrace101-.
	.long 1
	.long 9
	.long 48
	.long 2
	.long 2891620769
	.long 4029034394
.Lctrace101:
	.long 0
	.long 262144
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
.Lctrace125:
	.long .Lctrace126-.
	.long .Lctrace126-.
	.long .Lctrace126-.
	.long 0
	.long .Lctrace98-.
	.long 0
	.long 0
	.long 0
	.long 0
	.long 0
	.long 87
	.long 0
	.long 2891620769
	.long 85441308
.Lctrace99:
	.long .Lctrace95-.
	.long .Lctrace100-.
	.long .Lctrace98-.
	.long 536871010
	.long 0
.Lctrace105:
	.long .Lctrace95-.
	.long .Lctrace100-.
	.long 0
	.long 536870912
	.long 0
.Lctrace124:
	.long .Lctrace97-.
	.long .Lctrace98-.
	.long 96
	.long 1152591592
	.long .Lctrace107-.
	.long .Lctrace98-.
	.long 1073741923
	.long 224528140
	.long .Lctrace108-.
	.long .Lctrace98-.
	.long 1073741925
	.long 3289955570
	.long .Lctrace109-.
	.long .Lctrace98-.
	.long 103
	.long 2148688453
	.long .Lctrace110-.
	.long .Lctrace98-.
	.long 104
	.long 1952045609
	.long .Lctrace111-.
	.long .Lctrace98-.
	.long 105
	.long 3552193036
	.long .Lctrace112-.
	.long .Lctrace98-.
	.long 109
	.long 2526768748
	.long .Lctrace113-.
	.long .Lctrace98-.
	.long 110
	.long 961871683
	.long .Lctrace114-.
	.long .Lctrace98-.
	.long 112
	.long 157643503
	.long .Lctrace115-.
	.long .Lctrace98-.
	.long 113
	.long 961871683
	.long .Lctrace117-.
	.long .Lctrace98-.
	.long 106
	.long 157643503
	.long .Lctrace119-.
	.long .Lctrace98-.
	.long 107
	.long 3909281154
	.long .Lctrace120-.
	.long .Lctrace98-.
	.long 102
	.long 120733407
	.long .Lctrace121-.
	.long .Lctrace98-.
	.long 114
	.long 1495074780
	.popsection
	.pushsection .rodata.ctrace.str1.1,"aMS",@progbits,1
.Lctrace98:	.string "sample.c"
.Lctrace102:	.string "inlined"
.Lctrace103:	.string "step #\173i4\175"
.Lctrace126:	.string "main"
	.popsection
#NO_APP
	.cfi_endproc
.LFE36:
	.size	main, .-main
	.local	way_out
	.comm	way_out,200,32
	.local	kept
	.comm	kept,8,8
	.local	sink
	.comm	sink,4,4
	.section	.rodata.cst8,"aM",@progbits,8
	.align 8
.LC6:
	.long	0
	.long	1071644672
	.weak	ctrace_inspect_1
	.hidden	DW.ref.__gcc_personality_v0
	.weak	DW.ref.__gcc_personality_v0
	.section	.data.rel.local.DW.ref.__gcc_personality_v0,"awG",@progbits,DW.ref.__gcc_personality_v0,comdat
	.align 8
	.type	DW.ref.__gcc_personality_v0, @object
	.size	DW.ref.__gcc_personality_v0, 8
DW.ref.__gcc_personality_v0:
	.quad	__gcc_personality_v0
	.ident	"GCC: (Debian 12.2.0-14+deb12u1) 12.2.0"
	.set .Lctrace_seen_4750, 0
	.att_syntax
	.pushsection .tbss.__ctrace_counters_1,"awTG",@nobits,__ctrace_counters_1,comdat
	.globl __ctrace_counters_1
	.hidden __ctrace_counters_1
	.type __ctrace_counters_1, @object
	.globl __ctrace_counter_anchor_1
	.hidden __ctrace_counter_anchor_1
	.type __ctrace_counter_anchor_1, @object
	.balign 8
__ctrace_counters_1:
	.zero 32
	.size __ctrace_counters_1, 32
	.set __ctrace_counter_anchor_1, __ctrace_counters_1 - 128
	.section .text.__ctrace_counter_offset_1,"axG",@progbits,__ctrace_counters_1,comdat
	.globl __ctrace_counter_offset_1
	.hidden __ctrace_counter_offset_1
	.type __ctrace_counter_offset_1, @function
__ctrace_counter_offset_1:
	endbr64
	movq __ctrace_counters_1@gottpoff(%rip), %rax
	ret
	.size __ctrace_counter_offset_1, .-__ctrace_counter_offset_1
	.popsection
	.att_syntax
	.pushsection .text
	.text
	.section	.text.__ctrace_variable,"axG",@progbits,__ctrace_module_1,comdat
	.type	__ctrace_variable, @function
__ctrace_variable:
	movq	__ctrace_environ@GOTPCREL(%rip), %rdx
	xorl	%eax, %eax
	testq	%rdx, %rdx
	je	.Lctrace_module_1
	movq	(%rdx), %rax
	testq	%rax, %rax
	jne	.Lctrace_module_3
	ret
.Lctrace_module_12:
	addq	$8, %rax
.Lctrace_module_3:
	movq	(%rax), %rcx
	testq	%rcx, %rcx
	je	.Lctrace_module_11
	xorl	%edx, %edx
.Lctrace_module_6:
	movb	(%rdi,%rdx), %sil
	testb	%sil, %sil
	jne	.Lctrace_module_4
	leaq	(%rcx,%rdx), %rax
	ret
.Lctrace_module_4:
	cmpb	(%rcx,%rdx), %sil
	jne	.Lctrace_module_12
	incq	%rdx
	jmp	.Lctrace_module_6
.Lctrace_module_11:
	xorl	%eax, %eax
.Lctrace_module_1:
	ret
	.size	__ctrace_variable, .-__ctrace_variable
	.section	.rodata,"aG",@progbits,__ctrace_module_1,comdat
.Lctrace_module_C0:
	.string	"/.lttng"
.Lctrace_module_C1:
	.string	"CTRACE_"
.Lctrace_module_C2:
	.string	"LTTNG_"
.Lctrace_module_C3:
	.string	"/var/run/lttng"
.Lctrace_module_C4:
	.string	"HOME="
.Lctrace_module_C5:
	.string	"CTRACE_OUTPUT="
.Lctrace_module_C6:
	.string	"ctrace: not recording: "
.Lctrace_module_C7:
	.string	"a static program must be linked with -lctrace"
.Lctrace_module_C8:
	.string	"\n"
.Lctrace_module_C9:
	.string	"CTRACE_RUNTIME="
.Lctrace_module_C10:
	.string	"libctrace.so.1"
.Lctrace_module_C11:
	.string	"dlopen"
.Lctrace_module_C12:
	.string	"ctrace_module_attach"
.Lctrace_module_C13:
	.string	"ctrace_module_detach"
	.section	.text.__ctrace_start,"axG",@progbits,__ctrace_module_1,comdat
	.type	__ctrace_start, @function
__ctrace_start:
	endbr64
	pushq	%r15
	pushq	%r14
	pushq	%r13
	pushq	%r12
	xorl	%r12d, %r12d
	pushq	%rbp
	pushq	%rbx
	subq	$328, %rsp
	movq	__ctrace_errno@GOTPCREL(%rip), %r13
	movl	%edi, 4(%rsp)
	movq	%rsi, 8(%rsp)
	testq	%r13, %r13
	je	.Lctrace_module_14
	call	__ctrace_errno@PLT
	movl	(%rax), %r12d
.Lctrace_module_14:
	movq	__ctrace_attach@GOTPCREL(%rip), %r14
	testq	%r14, %r14
	jne	.Lctrace_module_49
	leaq	.Lctrace_module_C1(%rip), %rdi
	call	__ctrace_variable
	testq	%rax, %rax
	je	.Lctrace_module_16
.Lctrace_module_19:
	cmpq	$0, __ctrace_getauxval@GOTPCREL(%rip)
	jne	.Lctrace_module_17
	jmp	.Lctrace_module_18
.Lctrace_module_16:
	leaq	.Lctrace_module_C2(%rip), %rdi
	call	__ctrace_variable
	testq	%rax, %rax
	jne	.Lctrace_module_19
	xorl	%r10d, %r10d
	xorl	%r8d, %r8d
	xorl	%r9d, %r9d
	movl	$269, %eax
	leaq	.Lctrace_module_C3(%rip), %rsi
	movq	$-100, %rdi
	movq	%r14, %rdx
	syscall
	testq	%rax, %rax
	je	.Lctrace_module_19
	leaq	.Lctrace_module_C4(%rip), %rdi
	call	__ctrace_variable
	testq	%rax, %rax
	je	.Lctrace_module_49
	xorl	%edx, %edx
	leaq	63(%rsp), %rsi
.Lctrace_module_24:
	movb	(%rax,%rdx), %cl
	testb	%cl, %cl
	jne	.Lctrace_module_21
.Lctrace_module_23:
	leaq	.Lctrace_module_C0(%rip), %rax
	leaq	63(%rsp), %rsi
	jmp	.Lctrace_module_22
.Lctrace_module_21:
	cmpq	$255, %rdx
	je	.Lctrace_module_23
	incq	%rdx
	movb	%cl, (%rsi,%rdx)
	jmp	.Lctrace_module_24
.Lctrace_module_107:
	cmpq	$254, %rdx
	ja	.Lctrace_module_25
	incq	%rdx
	incq	%rax
	movb	%cl, (%rsi,%rdx)
.Lctrace_module_22:
	movb	(%rax), %cl
	testb	%cl, %cl
	jne	.Lctrace_module_107
.Lctrace_module_25:
	movb	$0, 64(%rsp,%rdx)
	leaq	64(%rsp), %rsi
	xorl	%r10d, %r10d
	xorl	%r8d, %r8d
	xorl	%r9d, %r9d
	movl	$269, %eax
	movq	$-100, %rdi
	xorl	%edx, %edx
	syscall
	testq	%rax, %rax
	je	.Lctrace_module_19
	jmp	.Lctrace_module_49
.Lctrace_module_17:
	movl	$3, %edi
	xorl	%r15d, %r15d
	call	__ctrace_getauxval@PLT
	movq	%rax, %rbx
	testq	%rax, %rax
	jne	.Lctrace_module_27
	jmp	.Lctrace_module_18
.Lctrace_module_31:
	imulq	$56, %r15, %rax
	cmpl	$3, (%rbx,%rax)
	je	.Lctrace_module_28
	incq	%r15
.Lctrace_module_27:
	movl	$5, %edi
	call	__ctrace_getauxval@PLT
	cmpq	%rax, %r15
	jb	.Lctrace_module_31
.Lctrace_module_18:
	leaq	.Lctrace_module_C6(%rip), %rbx
	leaq	.Lctrace_module_C5(%rip), %rdi
	call	__ctrace_variable
	movq	%rbx, 40(%rsp)
	leaq	.Lctrace_module_C8(%rip), %rcx
	leaq	.Lctrace_module_C7(%rip), %rbx
	movq	%rbx, 48(%rsp)
	movq	%rcx, 56(%rsp)
	testq	%rax, %rax
	je	.Lctrace_module_49
	cmpb	$0, (%rax)
	je	.Lctrace_module_49
	leaq	64(%rsp), %rax
	xorl	%edx, %edx
	movq	%rax, %rsi
.Lctrace_module_35:
	movq	40(%rsp,%rdx,8), %rdi
	xorl	%ecx, %ecx
	movq	%rdi, (%rax)
.Lctrace_module_33:
	cmpb	$0, (%rdi,%rcx)
	movq	%rcx, 8(%rax)
	je	.Lctrace_module_108
	incq	%rcx
	jmp	.Lctrace_module_33
.Lctrace_module_108:
	incq	%rdx
	addq	$16, %rax
	cmpq	$3, %rdx
	jne	.Lctrace_module_35
	jmp	.Lctrace_module_106
.Lctrace_module_28:
	cmpq	$0, __ctrace_dlsym@GOTPCREL(%rip)
	je	.Lctrace_module_49
	cmpq	$0, __ctrace_dlerror@GOTPCREL(%rip)
	je	.Lctrace_module_49
	movl	$23, %edi
	call	__ctrace_getauxval@PLT
	testq	%rax, %rax
	jne	.Lctrace_module_49
	leaq	.Lctrace_module_C9(%rip), %rdi
	leaq	.Lctrace_module_C10(%rip), %rbx
	xorl	%r15d, %r15d
	call	__ctrace_variable
	leaq	.Lctrace_module_C11(%rip), %rsi
	xorl	%edi, %edi
	movq	%rbx, 32(%rsp)
	movq	%rax, 16(%rsp)
	movq	__ctrace_runtime_path_1(%rip), %rax
	movq	%rax, 24(%rsp)
	call	__ctrace_dlsym@PLT
	movq	%rax, %rbp
	testq	%rax, %rax
	je	.Lctrace_module_38
	movl	$6, %esi
	movq	%rbx, %rdi
	call	*%rax
	movq	%rax, %r15
.Lctrace_module_38:
	xorl	%ebx, %ebx
.Lctrace_module_39:
	testq	%rbp, %rbp
	setne	%sil
	testq	%r15, %r15
	sete	%al
	testb	%al, %sil
	je	.Lctrace_module_56
	cmpl	$2, %ebx
	jg	.Lctrace_module_56
	movq	16(%rsp,%rbx,8), %r15
	testq	%r15, %r15
	je	.Lctrace_module_40
	cmpb	$0, (%r15)
	je	.Lctrace_module_55
	movq	%r15, %rdi
	movl	$2, %esi
	call	*%rbp
	movq	%rax, %r15
	jmp	.Lctrace_module_40
.Lctrace_module_55:
	xorl	%r15d, %r15d
.Lctrace_module_40:
	incq	%rbx
	jmp	.Lctrace_module_39
.Lctrace_module_56:
	call	__ctrace_dlerror@PLT
	movq	%rax, %r8
	testq	%r15, %r15
	je	.Lctrace_module_43
	movq	__ctrace_detach@GOTPCREL(%rip), %rax
	movq	%r15, %rdi
	leaq	.Lctrace_module_C12(%rip), %rsi
	movq	%rax, __ctrace_detach_later(%rip)
	call	__ctrace_dlsym@PLT
	leaq	.Lctrace_module_C13(%rip), %rsi
	movq	%r15, %rdi
	movq	%rax, %r14
	call	__ctrace_dlsym@PLT
	jmp	.Lctrace_module_44
.Lctrace_module_43:
	leaq	.Lctrace_module_C5(%rip), %rdi
	leaq	.Lctrace_module_C6(%rip), %rbx
	call	__ctrace_variable
	leaq	.Lctrace_module_C8(%rip), %rcx
	movq	%rbx, 40(%rsp)
	movq	%r8, 48(%rsp)
	movq	%rcx, 56(%rsp)
	testq	%rax, %rax
	je	.Lctrace_module_49
	cmpb	$0, (%rax)
	je	.Lctrace_module_49
	testq	%r8, %r8
	je	.Lctrace_module_49
	leaq	64(%rsp), %rax
	xorl	%edx, %edx
	movq	%rax, %rsi
.Lctrace_module_48:
	movq	40(%rsp,%rdx,8), %rdi
	xorl	%ecx, %ecx
	movq	%rdi, (%rax)
.Lctrace_module_46:
	movq	%rcx, 8(%rax)
	cmpb	$0, (%rdi,%rcx)
	je	.Lctrace_module_109
	incq	%rcx
	jmp	.Lctrace_module_46
.Lctrace_module_109:
	incq	%rdx
	addq	$16, %rax
	cmpq	$3, %rdx
	jne	.Lctrace_module_48
.Lctrace_module_106:
	xorl	%r10d, %r10d
	xorl	%r8d, %r8d
	xorl	%r9d, %r9d
	movl	$20, %eax
	movl	$2, %edi
	syscall
.Lctrace_module_49:
	movq	__ctrace_detach@GOTPCREL(%rip), %rax
.Lctrace_module_44:
	movq	%rax, __ctrace_detach_later(%rip)
	testq	%r14, %r14
	je	.Lctrace_module_50
	movq	8(%rsp), %rdx
	movl	4(%rsp), %esi
	leaq	__ctrace_module(%rip), %rdi
	call	*%r14
.Lctrace_module_50:
	testq	%r13, %r13
	je	.Lctrace_module_13
	call	__ctrace_errno@PLT
	movl	%r12d, (%rax)
.Lctrace_module_13:
	addq	$328, %rsp
	popq	%rbx
	popq	%rbp
	popq	%r12
	popq	%r13
	popq	%r14
	popq	%r15
	ret
	.size	__ctrace_start, .-__ctrace_start
	.section	.text.__ctrace_stop,"axG",@progbits,__ctrace_module_1,comdat
	.type	__ctrace_stop, @function
__ctrace_stop:
	endbr64
	movq	__ctrace_detach_later(%rip), %rax
	testq	%rax, %rax
	je	.Lctrace_module_110
	leaq	__ctrace_module(%rip), %rdi
	jmp	*%rax
.Lctrace_module_110:
	ret
	.size	__ctrace_stop, .-__ctrace_stop
	.section	.fini_array.00001,"awG",@fini_array,__ctrace_module_1,comdat
	.align 8
	.type	__ctrace_fini, @object
	.size	__ctrace_fini, 8
__ctrace_fini:
	.quad	__ctrace_stop
	.section	.init_array.00001,"awG",@init_array,__ctrace_module_1,comdat
	.align 8
	.type	__ctrace_init, @object
	.size	__ctrace_init, 8
__ctrace_init:
	.quad	__ctrace_start
	.section	.data.__ctrace_detach_later,"awG",@progbits,__ctrace_module_1,comdat
	.align 8
	.type	__ctrace_detach_later, @object
	.size	__ctrace_detach_later, 8
__ctrace_detach_later:
	.zero	8
	.section	.data.rel.__ctrace_module,"awG",@progbits,__ctrace_module_1,comdat
	.align 32
	.type	__ctrace_module, @object
	.size	__ctrace_module, 32
__ctrace_module:
	.long	1
	.zero	4
	.quad	__ctrace_hooks_1
	.quad	__ctrace_any_body
	.quad	__ctrace_counter_offset_1
	.hidden	__ctrace_runtime_path_1
	.globl	__ctrace_runtime_path_1
	.section	.rodata,"aG",@progbits,__ctrace_module_1,comdat
.Lctrace_module_C14:
	.string	"/usr/local/lib/ctrace/libctrace.so.1"
	.section	.data.rel.local.__ctrace_runtime_path_1,"awG",@progbits,__ctrace_module_1,comdat
	.align 8
	.type	__ctrace_runtime_path_1, @object
	.size	__ctrace_runtime_path_1, 8
__ctrace_runtime_path_1:
	.quad	.Lctrace_module_C14
	.section	.ctrace.bodies.1,"aG",@progbits,__ctrace_module_1,comdat
	.align 4
	.type	__ctrace_any_body, @object
	.size	__ctrace_any_body, 40
__ctrace_any_body:
	.long	-1669673471
	.zero	36
	.hidden	__ctrace_hooks_1
	.globl	__ctrace_hooks_1
	.section	.data.__ctrace_hooks,"awG",@progbits,__ctrace_module_1,comdat
	.align 64
	.type	__ctrace_hooks_1, @object
	.size	__ctrace_hooks_1, 128
__ctrace_hooks_1:
	.zero	128
	.weakref	__ctrace_errno,__errno_location
	.weakref	__ctrace_environ,__environ
	.weakref	__ctrace_getauxval,__getauxval
	.weakref	__ctrace_dlerror,dlerror
	.weakref	__ctrace_dlsym,dlsym
	.weakref	__ctrace_detach,ctrace_module_detach
	.weakref	__ctrace_attach,ctrace_module_attach
	.weak	__ctrace_counter_offset_1
	.hidden	__ctrace_counter_offset_1
	.popsection
	.section	.note.GNU-stack,"",@progbits
