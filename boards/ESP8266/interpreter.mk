# What the image and the emulated board add to MicroPython's own files. tuned_port.h has the rest.
TUNING_DIR := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))
%/py/map.o: private CFLAGS += -include $(TUNING_DIR)/map_lookup.h
%/py/gc.o: private CFLAGS += -include $(TUNING_DIR)/spare_frames.h
%/py/objfun.o: private CFLAGS += -Dm_malloc_maybe=take_frame
