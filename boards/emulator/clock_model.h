// How the board speaks to boards/timed: by an ioctl that only that plugin answers.
#pragma once

#include <stdint.h>

enum { CLOCK_MODEL_REQUEST = 0x5EA1C10C };

typedef struct {
    uint32_t mhz;        // asked for, or 0 to leave it; then the clock, or unchanged with no plugin
    uint32_t has_lagged; // the host has failed to keep the chip's pace
} clock_model_t;
