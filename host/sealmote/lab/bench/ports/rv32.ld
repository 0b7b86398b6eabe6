ENTRY(_start)
SECTIONS {
    .reset 0x80000000 : { KEEP(*(.reset)) }
    .text : { *(.text*) }
    .rodata : { *(.rodata* .srodata*) }
    /* QEMU is slow to write to a page that holds code. */
    . = 0x80200000;
    .data : { *(.data* .sdata*) }
    .bss : { *(.bss* .sbss* COMMON) }
}
