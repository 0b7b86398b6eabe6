/* The MSP430F1611. Nothing copies .data from flash, so there must be none. */
ENTRY(_start)
MEMORY {
    ram : ORIGIN = 0x1100, LENGTH = 10K
    flash : ORIGIN = 0x4000, LENGTH = 48K - 32
    reset : ORIGIN = 0xfffe, LENGTH = 2
}
ram_start = ORIGIN(ram);
ram_end = ORIGIN(ram) + LENGTH(ram);
SECTIONS {
    .data : { *(.data*) } > ram
    .bss (NOLOAD) : { *(.bss* COMMON) bss_end = .; } > ram
    .text : { *(.finished) *(.text*) } > flash
    .rodata : { *(.rodata*) } > flash
    .reset : { KEEP(*(.reset)) } > reset
}
ASSERT(SIZEOF(.data) == 0, "initialised variables are not supported")
