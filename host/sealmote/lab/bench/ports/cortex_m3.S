// A Cortex-M3 on QEMU's `mps2-an385` machine.
#define TIMER 0x40000000 // control, value and reload; it counts down
#define UART 0x40004000  // data, state and control

    .syntax unified
    .thumb
    .section .reset, "a"
    .word 0x20400000, _start, fault, fault

    .text
    .global _start, measure, known_loop, put
    .thumb_func
_start:
    ldr r0, =TIMER
    mvn r1, #0
    str r1, [r0, #8]
    movs r1, #1
    str r1, [r0]
    ldr r0, =UART
    str r1, [r0, #8]
    bl main
    ldr r1, =0x20026 // semihosting's reasons to exit: the program ended,
    b 1f
    .thumb_func
fault:
    ldr r1, =0x20023 // or it failed
1:  movs r0, #0x18
    bkpt 0xab

    .thumb_func
measure:
    push {r4-r6, lr}
    mov r6, sp
    mov sp, r2
    ldr r5, =TIMER
    ldr r4, [r5, #4]
    blx r0
    ldr r0, [r5, #4]
    subs r0, r4, r0
    mov sp, r6
    pop {r4-r6, pc}

    .thumb_func
known_loop: // 2 + 4 * 50,000 instructions
    movw r0, #50000
1:  subs r0, #1
    nop
    nop
    bne 1b
    bx lr

    .thumb_func
put:
    ldr r1, =UART
1:  ldr r2, [r1, #4]
    lsrs r2, #1 // wait while its buffer is full
    bcs 1b
    str r0, [r1]
    bx lr
