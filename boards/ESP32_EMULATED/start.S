// The entry point, the system call, the switch to the board's stack, and all else that must know
// of register windows. It assumes that every call is a call8, as GCC's and MicroPython's are.
//
// When windows run out, a frame's a0 to a3 go in the 16 bytes below its callee's stack pointer, and
// its a4 to a7 go 32 bytes below its caller's.
    .text
    .literal_position

    .macro function name
    .align 4
    .global \name
\name:
    .endm

    .macro copy_four to, to_offset, from, from_offset
    .irp i, 0, 4, 8, 12
    l32i a8, \from, \from_offset + \i
    s32i a8, \to, \to_offset + \i
    .endr
    .endm

    // Makes the outermost frame, as if its caller's stack pointer were `top`.
    .macro begin_stack top
    addi a1, \top, -32
    addi a8, a1, -12
    s32i \top, a8, 0
    .endm

function _start
    l32i a10, a1, 0 // argc
    addi a11, a1, 4 // argv
    mov a2, a1
    begin_stack a2
    call8 main

// int linux_syscall(int number, int first, int second, int third, int fourth, int fifth)
// Linux takes the number in a2, and the arguments in a6, a3, a4, a5 and a8.
function linux_syscall
    entry sp, 32
    mov a8, a7
    mov a7, a3
    mov a3, a4
    mov a4, a5
    mov a5, a6
    mov a6, a7
    syscall
    retw.n

// void spill_windows(void) puts every caller's registers on the stack, by nesting as many calls as
// 64 registers have windows.
function spill_windows
    entry sp, 32
    movi a10, 8
    call8 nest
    retw.n

function nest
    entry sp, 32
    addi a10, a2, -1
    mov a15, a15
    beqz a2, 1f
    call8 nest
1:  retw.n

// void run_on_stack(void (*never_returns)(void), void *top)
function run_on_stack
    entry sp, 32
    call8 spill_windows
    begin_stack a3
    callx8 a2

function setjmp
    entry sp, 32
    call8 spill_windows
    addi a3, a1, -16
    copy_four a2, 0, a3, 0 // the caller's a0 to a3
    l32i a3, a3, 4
    addi a3, a3, -16
    copy_four a2, 16, a3, 0 // its caller's a0 to a3, which alloca moves
    l32i a3, a3, 4
    addi a3, a3, -32
    copy_four a2, 32, a3, 0 // the caller's a4 to a7
    s32i a0, a2, 48
    movi a2, 0
    retw.n

// Puts those back, and returns as setjmp did.
function longjmp
    entry sp, 32
    call8 spill_windows
    addi a4, a1, -16
    copy_four a4, 0, a2, 0
    l32i a4, a2, 4
    addi a4, a4, -16
    copy_four a4, 0, a2, 16
    l32i a4, a2, 20
    addi a4, a4, -32
    copy_four a4, 0, a2, 32
    l32i a0, a2, 48
    mov a2, a3
    retw.n
