// The shifts and products that clang calls on an MSP430. A 32-bit operand is r13:r12 or r15:r14.
#define MPY 0x130 // the MSP430F1611's multiplier
#define MAC 0x134
#define OP2 0x138
#define RESLO 0x13a
#define RESHI 0x13c

    .macro function name
    .section .text.\name, "ax", @progbits
    .balign 2
    .global \name
\name:
    .endm

// By r14, from 0 to 31: a word, then a byte, then single bits.
    function __mspabi_slll
    bit #16, r14
    jz 1f
    mov r12, r13
    clr r12
1:  bit #8, r14
    jz 2f
    mov.b r13, r13
    swpb r13
    swpb r12
    mov.b r12, r15
    bis r15, r13
    xor r15, r12
2:  and #7, r14
    jz 4f
3:  add r12, r12
    addc r13, r13
    dec r14
    jnz 3b
4:  ret

    function __mspabi_srll
    bit #16, r14
    jz 1f
    mov r13, r12
    clr r13
1:  bit #8, r14
    jz 2f
    swpb r12
    mov.b r12, r12
    mov.b r13, r15
    xor r15, r13
    swpb r13
    swpb r15
    bis r15, r12
2:  and #7, r14
    jz 4f
3:  clrc
    rrc r13
    rrc r12
    dec r14
    jnz 3b
4:  ret

    function __mspabi_sral
    and #31, r14
    jz 2f
1:  rra r13
    rrc r12
    dec r14
    jnz 1b
2:  ret

    function __mspabi_mpyi
    mov r12, &MPY
    mov r13, &OP2
    mov &RESLO, r12
    ret

    function __mspabi_mpyl
    mov r12, &MPY
    mov r14, &OP2
    mov r12, &MAC
    mov &RESLO, r12
    mov &RESHI, &RESLO
    mov r15, &OP2
    mov r13, &MAC
    mov r14, &OP2
    mov &RESLO, r13
    ret
