# As ports/esp32/esp32_common.cmake does in 1.25. Its link to usermod is public, so the modules'
# sources pass on to the program too.
include(${MICROPY_DIR}/py/usermod.cmake)
add_library(main STATIC)
target_compile_options(main PRIVATE -O2)
target_link_libraries(main usermod)
