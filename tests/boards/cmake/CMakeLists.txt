# Takes an ESP32 board's settings as ports/esp32 does, and has that port's two folders: a main
# component, and the program that ESP-IDF's tools/cmake/project.cmake links to it, with no -O flag.
# It builds for this machine, since ESP-IDF is absent.
cmake_minimum_required(VERSION 3.12)
project(sealcrypto_check C)
set(ESP_PLATFORM 1)

set(CMAKE_SOURCE_DIR ${MICROPY_DIR}/ports/esp32)
include(${MICROPY_BOARD_DIR}/mpconfigboard.cmake)
foreach(settings ${SDKCONFIG_DEFAULTS})
    get_filename_component(settings ${settings} ABSOLUTE BASE_DIR ${CMAKE_SOURCE_DIR})
    file(READ ${settings} contents)
    string(APPEND sdkconfig "${contents}")
endforeach()
file(WRITE ${CMAKE_BINARY_DIR}/board.txt
    "TARGET=${IDF_TARGET}\nMANIFEST=${MICROPY_FROZEN_MANIFEST}\n${sdkconfig}")
set(CMAKE_SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR})

# ESP-IDF makes these from components/soc/CHIP/include/soc/soc_caps.h.
if(CHIP MATCHES "^(ESP32|ESP32_S2)$")
    set(CONFIG_SOC_AES_SUPPORT_AES_192 y)
endif()
if(NOT CHIP STREQUAL "ESP32")
    set(CONFIG_SOC_AES_SUPPORT_DMA y)
endif()

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Werror -ffunction-sections -fdata-sections)
add_compile_definitions(MICROPY_ROM_TEXT_COMPRESSION=0)
include_directories(
    ${MICROPY_DIR} ${MICROPY_DIR}/ports/unix ${MICROPY_DIR}/ports/unix/variants/standard ${UNIX_BUILD})
add_subdirectory(main)

# The link keeps only the self-test, and so drops the calls into MicroPython.
file(WRITE ${CMAKE_BINARY_DIR}/exports "{ global: sc_selftest; local: *; };")
add_library(module SHARED)
target_link_libraries(module PRIVATE main mbedcrypto)
target_link_options(module PRIVATE -Wl,--gc-sections,--version-script=${CMAKE_BINARY_DIR}/exports)
