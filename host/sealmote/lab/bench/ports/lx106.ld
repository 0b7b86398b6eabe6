ENTRY(_start)
SECTIONS {
    . = 0x3ff80000;
    .rodata : { *(.rodata* .irom*) }
    .data : { *(.data*) }
    .bss : { *(.bss* COMMON) }
    .text 0x40100000 : { *(.literal .text .literal.* .text.*) }
    .reset 0x50000000 : { KEEP(*(.reset)) }
}
