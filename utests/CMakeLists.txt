find_package(GTest REQUIRED)

# The driver as applications see it: through the ICD loader, on every device.
file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp)
add_executable(driver_tests ${sources})
target_link_libraries(driver_tests PRIVATE benchmarks GTest::gmock ${SPIRV_TOOLS_ARCHIVE} libdrm)
target_compile_options(driver_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
add_dependencies(driver_tests driver)
embed_files(driver_tests binaryVersion1 ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/program_binary_v1.bin)

# The parts behind the API, called directly.
file(GLOB sources CONFIGURE_DEPENDS internal/*.cpp)
add_executable(internal_tests ${sources} ${PROJECT_SOURCE_DIR}/src/core/features.cpp)
target_compile_definitions(internal_tests PRIVATE CLANG="${CLANG}" KERNELS="${PROJECT_SOURCE_DIR}/kernels")
target_link_libraries(internal_tests PRIVATE transfer backend llvm GTest::gmock GTest::gtest_main)
target_compile_options(internal_tests PRIVATE -O1)

# The cruller command's tools, on an application that lies beside it.
add_executable(sample_application tools/sample_application.cpp)
target_link_libraries(sample_application PRIVATE benchmarks)
file(GLOB sources CONFIGURE_DEPENDS tools/*_test.cpp)
add_executable(tool_tests ${sources} tools/fixture.cpp driver/fixture.cpp driver/main.cpp
               ${PROJECT_SOURCE_DIR}/tools/slow_patterns.cpp ${PROJECT_SOURCE_DIR}/tools/wording.cpp)
target_link_libraries(tool_tests PRIVATE benchmarks records GTest::gmock nlohmann_json::nlohmann_json ${ZLIB_ARCHIVE}
                      ${SPIRV_TOOLS_ARCHIVE})
target_compile_options(tool_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
target_compile_options(sample_application PRIVATE -O0)
add_dependencies(tool_tests driver cruller sample_application)
embed_files(tool_tests captureVersion1 ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/capture_v1.capture)
add_test(NAME tools COMMAND tool_tests --gtest_brief=1)
add_test(NAME tools_pyopencl COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pyopencl_test.sh ${PROJECT_BINARY_DIR})
set_tests_properties(tools_pyopencl PROPERTIES SKIP_RETURN_CODE 77)
if(CRULLER_SANITIZE) # Python cannot load a driver that needs a sanitizer's runtime.
  set_tests_properties(tools_pyopencl PROPERTIES DISABLED TRUE)
endif()
# Correct kernels give the same results with bounds checks, and no report.
add_test(NAME driver_checked COMMAND cruller check -- $<TARGET_FILE:driver_tests> --gtest_brief=1
         --gtest_filter=*RandomKernel*:*Language*:*Spirv*:*CommandBuffer*)
set_tests_properties(driver_checked PROPERTIES ENVIRONMENT RANDOM_KERNELS=40)

add_test(NAME driver COMMAND driver_tests --gtest_brief=1)
add_test(NAME internal COMMAND internal_tests --gtest_brief=1)
set_tests_properties(internal PROPERTIES ENVIRONMENT CRULLER_CACHE_MIB=0)
foreach(target sse2 sse4 avx2)
  add_test(NAME driver_${target} COMMAND driver_tests --gtest_brief=1
           --gtest_filter=*RandomKernel*/cpu:*Language*/cpu:*Math*/cpu:*FastPaths*/cpu)
  set_tests_properties(driver_${target} PROPERTIES ENVIRONMENT "CRULLER_CPU_TARGET=${target};RANDOM_KERNELS=40")
endforeach()
# More threads than a small machine has, so that several help with one piece of work.
add_test(NAME driver_threads COMMAND driver_tests --gtest_brief=1 --gtest_filter=*Transfers*:*Events*:HostProcess*)
set_tests_properties(driver_threads PROPERTIES ENVIRONMENT CRULLER_THREADS=8)
add_test(NAME command COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/command_test.sh ${PROJECT_BINARY_DIR})

add_subdirectory(fuzz)
add_subdirectory(host)
add_subdirectory(install)
