# sealcrypto as a user C module, for ports that build with CMake. The source lists and the
# generators stay in sources.mk, which this asks through make. MicroPython needs make in any case.
#
# SEALCRYPTO_MBEDTLS lists the primitives to take from the port's mbedTLS.

if(CMAKE_VERSION VERSION_LESS 3.18)
    message(FATAL_ERROR "sealcrypto needs CMake 3.18 or newer, to be compiled at -Os")
endif()

# ESP-IDF runs these on the chip's accelerators. Our API promises 192-bit keys and a 128-bit counter,
# and an AES accelerator with DMA counts in 32 bits (aes_hal_mode_init, in ESP-IDF's aes_hal.c).
if(NOT DEFINED SEALCRYPTO_MBEDTLS AND ESP_PLATFORM)
    set(SEALCRYPTO_MBEDTLS sha256)
    if(CONFIG_SOC_AES_SUPPORT_AES_192 AND NOT CONFIG_SOC_AES_SUPPORT_DMA)
        list(APPEND SEALCRYPTO_MBEDTLS aes)
    endif()
endif()

set(sealcrypto_dir ${CMAKE_CURRENT_LIST_DIR})
set(sealcrypto_generated ${CMAKE_BINARY_DIR}/sealcrypto-generated)
string(REPLACE ";" " " sealcrypto_from_mbedtls "${SEALCRYPTO_MBEDTLS}")

# While configuring, so that the headers precede MicroPython's qstr pass.
find_program(SEALCRYPTO_MAKE NAMES gmake make)
execute_process(
    COMMAND ${CMAKE_COMMAND} -E env --unset=MAKEFLAGS ${SEALCRYPTO_MAKE} -s -f list.mk
        SEALCRYPTO_GENERATED=${sealcrypto_generated} "SEALCRYPTO_MBEDTLS=${sealcrypto_from_mbedtls}"
    WORKING_DIRECTORY ${sealcrypto_dir}
    RESULT_VARIABLE sealcrypto_failed)
if(sealcrypto_failed)
    message(FATAL_ERROR "sealcrypto's sources.mk failed; it needs GNU make and Python 3.11")
endif()
include(${sealcrypto_generated}/sources.cmake)
list(TRANSFORM sealcrypto_sources REPLACE "^\\./" "${sealcrypto_dir}/")

file(GLOB_RECURSE sealcrypto_inputs
    ${sealcrypto_dir}/*.mk ${sealcrypto_dir}/*.py ${sealcrypto_dir}/*.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sealcrypto_inputs})

add_library(usermod_sealcrypto INTERFACE)
target_sources(usermod_sealcrypto INTERFACE ${sealcrypto_sources})
target_include_directories(usermod_sealcrypto INTERFACE
    ${sealcrypto_dir}/include ${sealcrypto_generated})
target_compile_definitions(usermod_sealcrypto INTERFACE
    SEALCRYPTO_BACKEND_NAME=${sealcrypto_backend})
# The constant-time checks are of code built at -Os. The ESP32 port compiles these files at -O2 in
# this folder, and up to 1.27 again at -O0 in the top one, whose copy is the one that is linked.
set_source_files_properties(${sealcrypto_sources} DIRECTORY . ${CMAKE_SOURCE_DIR}
    PROPERTIES COMPILE_OPTIONS -Os)
target_link_libraries(usermod INTERFACE usermod_sealcrypto)
