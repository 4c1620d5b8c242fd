file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(benchmarks STATIC ${sources})
target_link_libraries(benchmarks PUBLIC opencl_client support PRIVATE nlohmann_json::nlohmann_json)

find_program(SPIRV_ASSEMBLER spirv-as REQUIRED)
set(hash ${PROJECT_SOURCE_DIR}/kernels/benchmarks/hash.spvasm)
add_custom_command(OUTPUT hash.spv COMMAND ${SPIRV_ASSEMBLER} --target-env spv1.0 ${hash} -o hash.spv DEPENDS ${hash})
embed_files(benchmarks applicationSource ${PROJECT_SOURCE_DIR}/kernels/benchmarks/applications.cl
            heldOutSource ${PROJECT_SOURCE_DIR}/kernels/benchmarks/held_out.cl
            featureSource ${PROJECT_SOURCE_DIR}/kernels/benchmarks/features.cl
            hashModule ${CMAKE_CURRENT_BINARY_DIR}/hash.spv)
