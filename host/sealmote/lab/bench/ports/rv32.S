// rv32imc on QEMU's `virt` machine.
    .option arch, +zicsr
    .section .reset, "ax"
    .global _start, measure, known_loop, put
_start:
    li sp, 0x80400000
    la t0, fault
    csrw mtvec, t0
    call main
    li t1, 0x5555
1:  li t0, 0x100000 // the test device, which ends QEMU
    sw t1, 0(t0)
    j 1b
    .balign 4
fault:
    li t1, 0x13333
    j 1b

    .text
measure:
    addi sp, sp, -16
    sw ra, 0(sp)
    sw s0, 4(sp)
    sw s1, 8(sp)
    mv s1, sp
    mv sp, a2
    csrr s0, minstret
    jalr a0
    csrr a0, minstret
    sub a0, a0, s0
    mv sp, s1
    lw ra, 0(sp)
    lw s0, 4(sp)
    lw s1, 8(sp)
    addi sp, sp, 16
    ret

known_loop: // 2 + 2 * 100,000 instructions
    lui a0, 50000 // 100,000 * 2,048
1:  addi a0, a0, -2048
    bnez a0, 1b
    ret

put:
    li t0, 0x10000000 // the UART
    sb a0, 0(t0)
    ret
