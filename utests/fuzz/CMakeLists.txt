# libFuzzer needs Clang, which compiles each fuzzer with its own instrumented copy of a parser. The rest comes from the
# usual libraries, and so Clang has to use GCC's standard library.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-libgcc-file-name OUTPUT_VARIABLE libgcc COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET libgcc PARENT_PATH gcc)

function(add_fuzzer name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/backend/)
  file(GLOB parser ${ARGN})
  add_custom_target(fuzz_${name}
    COMMAND ${CLANG} --driver-mode=g++ --gcc-install-dir=${gcc} -std=c++${CMAKE_CXX_STANDARD} -O1 -g1 -DNDEBUG
            -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -Wno-deprecated-declarations
            -I${PROJECT_SOURCE_DIR} -isystem ${LLVM_INCLUDE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp ${parser}
            -fuse-ld=lld -Wl,--gc-sections -static-libstdc++ $<TARGET_FILE:backend> $<TARGET_FILE:backend_files>
            $<TARGET_FILE:ir_basics> $<TARGET_FILE:support> ${SPIRV_TOOLS_ARCHIVE}
            $<TARGET_PROPERTY:llvm,INTERFACE_LINK_LIBRARIES> -o ${PROJECT_BINARY_DIR}/fuzz_${name}
    COMMAND_EXPAND_LISTS VERBATIM)
  add_dependencies(fuzzers fuzz_${name})
endfunction()

add_custom_target(fuzzers)
add_fuzzer(binary compiler/program_binary.cpp)
add_fuzzer(options compiler/options.cpp)
add_fuzzer(printf printf_format.cpp)
add_fuzzer(spirv compiler/spirv/*.cpp)
