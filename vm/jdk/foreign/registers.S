// Moving a call's words (signature.h) to and from the processor's registers.

#define INTEGER(number, base) (8 * number)(base)
#define VECTOR(number, base) (80 + 8 * number)(base)
#define REGISTERS_BYTES 144
#define TARGET 24
#define STACK 160

.macro function name
  .globl \name
  .hidden \name
  .type \name, @function
\name:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
.endm

.macro end_function name
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size \name, . - \name
.endm

  .text

function foreign_call
  push %rdi
  mov %rdi, %r10
  // The stack is aligned to 16 bytes at the call.
  test $1, %sil
  jnz 2f
  push %rax
  jmp 2f
1:
  push STACK(%r10, %rsi, 8)
2:
  dec %rsi
  jns 1b
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
  movq VECTOR(\n, %r10), %xmm\n
  .endr
  mov INTEGER(0, %r10), %rax
  mov INTEGER(1, %r10), %rcx
  mov INTEGER(2, %r10), %rdx
  mov INTEGER(6, %r10), %rsi
  mov INTEGER(7, %r10), %rdi
  mov INTEGER(8, %r10), %r8
  mov INTEGER(9, %r10), %r9
  call *TARGET(%r10)
  mov -8(%rbp), %r10
  mov %rax, INTEGER(0, %r10)
  mov %rdx, INTEGER(2, %r10)
  movq %xmm0, VECTOR(0, %r10)
  movq %xmm1, VECTOR(1, %r10)
end_function foreign_call

function foreign_upcall_entry
  sub $(REGISTERS_BYTES), %rsp
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
  movq %xmm\n, VECTOR(\n, %rsp)
  .endr
  mov %rcx, INTEGER(1, %rsp)
  mov %rdx, INTEGER(2, %rsp)
  mov %rsi, INTEGER(6, %rsp)
  mov %rdi, INTEGER(7, %rsp)
  mov %r8, INTEGER(8, %rsp)
  mov %r9, INTEGER(9, %rsp)
  mov %r10, %rdi
  mov %rsp, %rsi
  call foreign_upcall
  mov INTEGER(0, %rsp), %rax
  mov INTEGER(2, %rsp), %rdx
  movq VECTOR(0, %rsp), %xmm0
  movq VECTOR(1, %rsp), %xmm1
end_function foreign_upcall_entry

  .section .note.GNU-stack, "", @progbits
