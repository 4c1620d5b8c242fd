file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cruller ${sources})
target_link_libraries(cruller PRIVATE benchmarks records CLI11::CLI11 nlohmann_json::nlohmann_json)
install(TARGETS cruller)
