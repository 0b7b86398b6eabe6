// The names by which the Arm run-time ABI has a compiler call string.c.
    .syntax unified
    .thumb

    .macro function name
    .section .text.__aeabi_\name, "ax"
    .irp alignment, , 4, 8
    .global __aeabi_\name\alignment
    .thumb_func
__aeabi_\name\alignment:
    .endr
    .endm

    function memcpy
    b memcpy

    function memmove
    b memmove

    function memset // which takes the length before the value
    mov r3, r1
    mov r1, r2
    mov r2, r3
    b memset

    function memclr
    mov r2, r1
    movs r1, #0
    b memset
