# These run on every device that the loader finds, so they also test the library on other drivers.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(host_tests ${sources})
target_link_libraries(host_tests PRIVATE Cruller::host GTest::gmock GTest::gtest_main)
target_compile_options(host_tests PRIVATE -O0)
add_dependencies(host_tests driver)

add_test(NAME host COMMAND host_tests --gtest_brief=1)
add_test(NAME host_example COMMAND volume_pipeline)
add_test(NAME host_package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package_test.sh ${PROJECT_BINARY_DIR})
set(environment OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors/ CRULLER_DEVICES=gpu,cpu,simulated
                CRULLER_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
set_tests_properties(host host_example host_package PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 300)
set_tests_properties(host_package PROPERTIES SKIP_RETURN_CODE 77)
if(CRULLER_SANITIZE)
  # Its consumer is not instrumented, so it cannot load this driver.
  set_tests_properties(host_package PROPERTIES DISABLED ON)
endif()
