// An ATmega under avr_simulator.c, which watches these two reserved addresses.
#include <avr/io.h>
#define MARK 0xf0
#define OUTPUT 0xf1

    .text
    .global measure, known_loop, put
measure:
    push r28
    push r29
    in r28, _SFR_IO_ADDR(SPL)
    in r29, _SFR_IO_ADDR(SPH)
    subi r20, 1 // the stack pointer names the next free byte
    sbci r21, 0
    out _SFR_IO_ADDR(SPH), r21
    out _SFR_IO_ADDR(SPL), r20
    movw r30, r24
    sts MARK, r1
    icall
    sts MARK, r1
    out _SFR_IO_ADDR(SPH), r29
    out _SFR_IO_ADDR(SPL), r28
    pop r29
    pop r28
    ret

known_loop: // 2 + (3 + 1 + 2 + 2) * 25,000 - 1 cycles, and the return
    ldi r24, lo8(25000)
    ldi r25, hi8(25000)
1:  lpm r18, Z
    eor r19, r18
    sbiw r24, 1
    brne 1b
    ret

put:
    sts OUTPUT, r24
    ret

    .section .fini1, "ax" // after main: a sleep that nothing can end stops simavr
    cli
    sleep
