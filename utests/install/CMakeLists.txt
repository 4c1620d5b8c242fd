add_library(fake_cuda MODULE fake_cuda.cpp fake_cuda_rest.cpp)
set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/fake_cuda)
add_library(crashing_driver MODULE crashing_driver.cpp)
set_target_properties(crashing_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_test(NAME doctor COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/doctor_test.sh ${PROJECT_BINARY_DIR})
add_test(NAME tarball COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tarball_test.sh ${PROJECT_BINARY_DIR})
set_tests_properties(doctor tarball PROPERTIES SKIP_RETURN_CODE 77)
