// Keccak-f[1600] for the lx106, in about 530 instructions a round. Only keccak.c includes this.
//
// SRC gives half of a lane's rotation in one instruction. The core has no and-not, so six lanes are
// kept inverted, which leaves one inversion in each plane: the "lane complementing transform" of
// the Keccak team's implementation overview.
//
// a2 is the state that is read and a3 the one that is written, and they swap after each round.
// Five lanes are in a4 to a13, the low word first. a0, a14 and a15 are scratch.
#ifndef SC_KECCAK_LX106_H
#define SC_KECCAK_LX106_H

#include "../common/lx106.h"

// An even number of rounds, one for each two words from `constants` up to `end`.
void sc_keccak_rounds(uint32_t state[60], uint32_t spare[60], const uint32_t *constants,
                      const uint32_t *end);

// clang-format off

__asm__(
    ".macro sc_parity sum, word\n"
    "l32i \\sum, a2, 4 * \\word\n"
    ".irp row, 1, 3\n"
    "l32i a14, a2, 4 * \\word + 40 * \\row\n"
    "l32i a15, a2, 4 * \\word + 40 * \\row + 40\n"
    "xor \\sum, \\sum, a14\n"
    "xor \\sum, \\sum, a15\n"
    ".endr\n"
    ".endm\n"

    // Theta's effect on a column, from the parities on its left and right. SAR is 31.
    ".macro sc_effect column, left_low, left_high, low, high\n"
    "src a14, \\low, \\high\n"
    "src a15, \\high, \\low\n"
    "xor a14, a14, \\left_low\n"
    "xor a15, a15, \\left_high\n"
    "s32i a14, a3, 200 + 8 * \\column\n"
    "s32i a15, a3, 204 + 8 * \\column\n"
    ".endm\n"

    // Loads a lane, adds its column's effect, and rotates it left.
    ".macro sc_lane low, high, index, count\n"
    "l32i \\low, a3, 200 + 8 * (\\index % 5)\n"
    "l32i a14, a2, 8 * \\index\n"
    "l32i \\high, a3, 204 + 8 * (\\index % 5)\n"
    "l32i a15, a2, 8 * \\index + 4\n"
    ".if \\count == 0\n"
    "xor \\low, \\low, a14\n"
    "xor \\high, \\high, a15\n"
    ".else\n"
    "ssai 32 - \\count % 32\n"
    "xor a14, a14, \\low\n"
    "xor a15, a15, \\high\n"
    ".if \\count < 32\n"
    "src \\low, a14, a15\n"
    "src \\high, a15, a14\n"
    ".else\n"
    "src \\low, a15, a14\n"
    "src \\high, a14, a15\n"
    ".endif\n"
    ".endif\n"
    ".endm\n"

    ".macro sc_lanes i0, c0, i1, c1, i2, c2, i3, c3, i4, c4\n"
    "sc_lane a4, a5, \\i0, \\c0\n"
    "sc_lane a6, a7, \\i1, \\c1\n"
    "sc_lane a8, a9, \\i2, \\c2\n"
    "sc_lane a10, a11, \\i3, \\c3\n"
    "sc_lane a12, a13, \\i4, \\c4\n"
    "movi a0, -1\n"
    ".endm\n"

    // Stores x ^ (y OP z) as a lane's word at byte `at`.
    ".macro sc_chi at, x, y, op, z\n"
    "\\op a14, \\y, \\z\n"
    "xor a14, a14, \\x\n"
    "s32i a14, a3, \\at\n"
    ".endm\n"

    // Chi on the low or the high words of one plane. a15 is the one that is inverted.
    ".macro sc_plane0 at, a, b, c, d, e\n"
    "xor a15, \\c, a0\n"
    "sc_chi \\at, \\a, \\b, or, \\c\n"
    "sc_chi \\at+8, \\b, a15, or, \\d\n"
    "sc_chi \\at+16, \\c, \\d, and, \\e\n"
    "sc_chi \\at+24, \\d, \\e, or, \\a\n"
    "sc_chi \\at+32, \\e, \\a, and, \\b\n"
    ".endm\n"
    ".macro sc_plane1 at, a, b, c, d, e\n"
    "xor a15, \\e, a0\n"
    "sc_chi \\at, \\a, \\b, or, \\c\n"
    "sc_chi \\at+8, \\b, \\c, and, \\d\n"
    "sc_chi \\at+16, \\c, \\d, or, a15\n"
    "sc_chi \\at+24, \\d, \\e, or, \\a\n"
    "sc_chi \\at+32, \\e, \\a, and, \\b\n"
    ".endm\n"
    ".macro sc_plane2 at, a, b, c, d, e\n"
    "xor a15, \\d, a0\n"
    "sc_chi \\at, \\a, \\b, or, \\c\n"
    "sc_chi \\at+8, \\b, \\c, and, \\d\n"
    "sc_chi \\at+16, \\c, a15, and, \\e\n"
    "sc_chi \\at+24, a15, \\e, or, \\a\n"
    "sc_chi \\at+32, \\e, \\a, and, \\b\n"
    ".endm\n"
    ".macro sc_plane3 at, a, b, c, d, e\n"
    "xor a15, \\d, a0\n"
    "sc_chi \\at, \\a, \\b, and, \\c\n"
    "sc_chi \\at+8, \\b, \\c, or, \\d\n"
    "sc_chi \\at+16, \\c, a15, or, \\e\n"
    "sc_chi \\at+24, a15, \\e, and, \\a\n"
    "sc_chi \\at+32, \\e, \\a, or, \\b\n"
    ".endm\n"
    ".macro sc_plane4 at, a, b, c, d, e\n"
    "xor a15, \\b, a0\n"
    "sc_chi \\at, \\a, a15, and, \\c\n"
    "sc_chi \\at+8, a15, \\c, or, \\d\n"
    "sc_chi \\at+16, \\c, \\d, and, \\e\n"
    "sc_chi \\at+24, \\d, \\e, or, \\a\n"
    "sc_chi \\at+32, \\e, \\a, and, \\b\n"
    ".endm\n"
    ".macro sc_plane number\n"
    "sc_plane\\number 40*\\number, a4, a6, a8, a10, a12\n"
    "sc_plane\\number 40*\\number+4, a5, a7, a9, a11, a13\n"
    ".endm\n");

SC_LX106_FUNCTION(sc_keccak_rounds,
    "s32i a4, a1, 0\n"
    "s32i a5, a1, 4\n"
    "1:\n"
    "sc_parity a4, 0\n"  "sc_parity a5, 1\n"
    "sc_parity a6, 2\n"  "sc_parity a7, 3\n"
    "sc_parity a8, 4\n"  "sc_parity a9, 5\n"
    "sc_parity a10, 6\n" "sc_parity a11, 7\n"
    "sc_parity a12, 8\n" "sc_parity a13, 9\n"
    "ssai 31\n"
    "sc_effect 0, a12, a13, a6, a7\n"
    "sc_effect 1, a4, a5, a8, a9\n"
    "sc_effect 2, a6, a7, a10, a11\n"
    "sc_effect 3, a8, a9, a12, a13\n"
    "sc_effect 4, a10, a11, a4, a5\n"
    "sc_lanes 0, 0, 6, 44, 12, 43, 18, 21, 24, 14\n"  "sc_plane 0\n"
    "sc_lanes 3, 28, 9, 20, 10, 3, 16, 45, 22, 61\n"  "sc_plane 1\n"
    "sc_lanes 1, 1, 7, 6, 13, 25, 19, 8, 20, 18\n"    "sc_plane 2\n"
    "sc_lanes 4, 27, 5, 36, 11, 10, 17, 15, 23, 56\n" "sc_plane 3\n"
    "sc_lanes 2, 62, 8, 55, 14, 39, 15, 41, 21, 2\n"  "sc_plane 4\n"
    // Iota
    "l32i a4, a1, 0\n"
    "l32i a5, a1, 4\n"
    "l32i a6, a4, 0\n"
    "l32i a7, a4, 4\n"
    "l32i a8, a3, 0\n"
    "l32i a9, a3, 4\n"
    "xor a8, a8, a6\n"
    "xor a9, a9, a7\n"
    "s32i a8, a3, 0\n"
    "s32i a9, a3, 4\n"
    "addi a4, a4, 8\n"
    "s32i a4, a1, 0\n"
    "mov a6, a2\n"
    "mov a2, a3\n"
    "mov a3, a6\n"
    "beq a4, a5, 2f\n"
    "j 1b\n"
    "2:\n");

// clang-format on

#endif
