file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(cruller ${sources})
target_link_libraries(cruller PRIVATE benchmarks records CLI11::CLI11 nlohmann_json::nlohmann_json libdrm)
install(TARGETS cruller)

# With the command, so that building only the driver and the command is enough for installing.
add_custom_command(TARGET cruller POST_BUILD COMMAND cruller --man > cruller.1 COMMAND gzip -9nf cruller.1
                   BYPRODUCTS cruller.1.gz)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cruller.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
