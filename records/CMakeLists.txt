# What the driver writes for the `cruller` command, and the command reads.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(records STATIC ${sources})
target_link_libraries(records PUBLIC support PRIVATE nlohmann_json::nlohmann_json ${ZLIB_ARCHIVE} ${ZSTD_ARCHIVE})
