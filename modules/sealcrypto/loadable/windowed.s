# The ESP32's instructions that the ESP8266's assembler lacks. Give it to the assembler first.
# The encodings are those of the Xtensa ISA's windowed register option.
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    .set .Lregister_a\n, \n
    .endr
    .set .Lregister_sp, 1

    .macro entry s, bytes
    .if (\bytes) & ~0x7ff8
    .error "entry takes a multiple of 8 below 32768"
    .endif
    .byte 0x36, (\bytes) << 1 & 0xf0 | .Lregister_\s, (\bytes) >> 7
    .endm

    .macro retw
    .byte 0x90, 0, 0
    .endm

    .macro retw.n
    .byte 0x1d, 0xf0
    .endm

    .macro callx8 s
    .byte 0xe0, .Lregister_\s, 0
    .endm

    # The call overwrites a8 in any case.
    .macro call8 target
    movi a8, \target
    callx8 a8
    .endm

    .macro movsp t, s
    .byte .Lregister_\t << 4, 0x10 | .Lregister_\s, 0
    .endm
