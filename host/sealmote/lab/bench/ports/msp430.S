// An MSP430F1611 under mspdebug, whose tracer records each write to these two vacant addresses.
#define MARK 0xf0
#define OUTPUT 0xf1

    .section .reset, "a"
    .short _start

    .section .finished, "ax", @progbits // at the start of flash, where mspdebug has a breakpoint
finished:
    jmp finished

    .text
    .global _start, measure, known_loop, put
_start:
    mov #ram_end, r1
    mov #ram_start, r12
1:  clr 0(r12)
    incd r12
    cmp #bss_end, r12
    jlo 1b
    call #main
    br #finished

measure:
    push r10
    mov r1, r10
    mov r14, r1
    mov.b r12, &MARK // 4 cycles
    call r12         // and 4
    mov.b r12, &MARK
    mov r10, r1
    pop r10
    ret

// Each kind of operand that the chip times differently, with its cycles from TI's MSP430x1xx user's
// guide. The constants 0, 1, 2, 4, 8 and -1 are generated, and cost what a register does.
known_loop: // 2 + 62 * 3,200 + 3 cycles
    mov #3200, r12
1:  mov #0, r13           // 1
    add #1, r13           // 1
    add #2, r13           // 1
    add #4, r13           // 1
    add #8, r13           // 1
    add #-1, r13          // 1
    add r13, r14          // 1
    add #3, r13           // 2
    add @r1, r13          // 2
    add 2(r1), r13        // 3
    add &ram_start, r13   // 3
    push r13              // 3
    add r13, 0(r1)        // 4
    add #1, 0(r1)         // 4
    add #3, 0(r1)         // 5
    add 2(r1), 0(r1)      // 6
    add &ram_start, 0(r1) // 6
    pop r13               // 2
    swpb r13              // 1
    call #3f              // 5, and 3 to return
    br #2f                // 3
2:  dec r12               // 1
    jnz 1b                // 2
3:  ret

put:
    mov.b r12, &OUTPUT
    ret
