// A port may include this twice, and the generic board's name would then clash with ours.
#ifndef SEALMOTE_MPCONFIGBOARD_H
#define SEALMOTE_MPCONFIGBOARD_H

#include "boards/ESP32_GENERIC_S3/mpconfigboard.h"

#undef MICROPY_HW_BOARD_NAME
#define MICROPY_HW_BOARD_NAME "Sealmote node"

#endif
