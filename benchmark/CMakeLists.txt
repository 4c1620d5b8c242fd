file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(benchmarks STATIC ${sources})
target_link_libraries(benchmarks PUBLIC opencl_client support PRIVATE nlohmann_json::nlohmann_json)
embed_files(benchmarks applicationSource ${PROJECT_SOURCE_DIR}/kernels/benchmarks/applications.cl
            heldOutSource ${PROJECT_SOURCE_DIR}/kernels/benchmarks/held_out.cl
            featureSource ${PROJECT_SOURCE_DIR}/kernels/benchmarks/features.cl)
