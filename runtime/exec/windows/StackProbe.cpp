// Windows commits a stack one page after another, so a function with a large frame first calls this
// with the frame's size in rax. libgcc's touches every page at every call, which took most of the
// time of attention. This one takes its place, and begins at the lowest page that the thread's
// block says is committed.
asm(R"(
  .text
  .globl ___chkstk_ms
___chkstk_ms:
  pushq %rcx
  pushq %rax
  leaq 24(%rsp), %rcx
  subq %rax, %rcx
  movq %gs:0x10, %rax
  jmp 2f
1:
  subq $0x1000, %rax
  orq $0, (%rax)
2:
  cmpq %rax, %rcx
  jb 1b
  popq %rax
  popq %rcx
  retq
)");
