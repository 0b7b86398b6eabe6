// The lx106 on QEMU's `sim` machine.
    .section .reset, "ax"
    j 1f
    .align 4
2:  .word _start
1:  l32r a0, 2b
    jx a0

    .text
    .literal_position
    .align 4
    .global _start, measure, known_loop, put
_start:
    movi a1, 0x3ffffff0
    call0 main
    mov a3, a2
    movi a2, 1 // exit
    simcall

    .align 4
measure:
    addi a1, a1, -16
    s32i a0, a1, 0
    s32i a12, a1, 4
    s32i a13, a1, 8
    mov a13, a1
    mov a1, a4
    rsr a12, ccount
    callx0 a2
    rsr a2, ccount
    sub a2, a2, a12
    mov a1, a13
    l32i a0, a1, 0
    l32i a12, a1, 4
    l32i a13, a1, 8
    addi a1, a1, 16
    ret

    .align 4
known_loop: // 2 + 2 * 100,000 instructions
    movi a2, 100000
1:  addi a2, a2, -1
    bnez a2, 1b
    ret

    .align 4
put:
    addi a1, a1, -16
    s8i a2, a1, 0
    movi a2, 4 // write
    movi a3, 1
    mov a4, a1
    movi a5, 1
    simcall
    addi a1, a1, 16
    ret

// The chip's ROM has a widening multiply, so Debian's libgcc has none. This one does not branch.
    .macro widen other // a3:a2 = a2 * other
    extui a6, a2, 16, 16
    extui a5, \other, 16, 16
    mul16u a7, a6, \other
    mul16u a8, a2, a5
    mul16u a9, a6, a5
    mul16u a6, a2, \other
    extui a6, a6, 16, 16
    add a7, a7, a6
    extui a6, a7, 0, 16
    add a8, a8, a6
    extui a7, a7, 16, 16
    extui a8, a8, 16, 16
    mull a2, a2, \other
    add a9, a9, a7
    add a3, a9, a8
    .endm

    .section .text.__umulsidi3, "ax"
    .align 4
    .global __umulsidi3
__umulsidi3:
    widen a3
    ret

    .section .text.__muldi3, "ax"
    .align 4
    .global __muldi3
__muldi3:
    mull a10, a2, a5
    mull a11, a3, a4
    add a10, a10, a11
    widen a4
    add a3, a3, a10
    ret
