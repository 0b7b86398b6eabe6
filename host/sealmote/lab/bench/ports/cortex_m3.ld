ENTRY(_start)
SECTIONS {
    .reset 0 : { KEEP(*(.reset)) }
    .text : { *(.text*) }
    .rodata : { *(.rodata*) }
    .data 0x20000000 : { *(.data*) }
    .bss : { *(.bss* COMMON) }
    /DISCARD/ : { *(.ARM.exidx*) }
}
