// Debian's C library is for the call0 ABI, so start.S has these.
#pragma once

typedef int jmp_buf[17];
__attribute__((returns_twice)) int setjmp(jmp_buf);
__attribute__((noreturn)) void longjmp(jmp_buf, int);
