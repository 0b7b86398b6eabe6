# lwcrypto as a user C module, for ports that build with CMake. It needs sealcrypto beside it.
file(GLOB_RECURSE lwcrypto_sources ${CMAKE_CURRENT_LIST_DIR}/*.c)

add_library(usermod_lwcrypto INTERFACE)
target_sources(usermod_lwcrypto INTERFACE ${lwcrypto_sources})
target_include_directories(usermod_lwcrypto INTERFACE ${CMAKE_CURRENT_LIST_DIR}/include)
# Else the ESP32 port links them at -O0; see sealcrypto's micropython.cmake.
set_source_files_properties(${lwcrypto_sources} DIRECTORY . ${CMAKE_SOURCE_DIR}
    PROPERTIES COMPILE_OPTIONS -Os)
target_link_libraries(usermod INTERFACE usermod_lwcrypto)
