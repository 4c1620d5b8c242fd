file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cruller ${sources})
target_link_libraries(cruller PRIVATE benchmarks CLI11::CLI11)
install(TARGETS cruller)
