# Finds what the build needs. scripts/setup installs it on Debian.

find_program(LLVM_CONFIG llvm-config-22)
if(NOT LLVM_CONFIG)
  message(FATAL_ERROR "Cruller needs LLVM and Clang 22 with their static libraries, and llvm-config-22 was not found. "
                      "On Debian, run scripts/setup.")
endif()

function(query_llvm variable)
  execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer)
  set(${variable} ${answer} PARENT_SCOPE)
endfunction()

query_llvm(LLVM_BINARY_DIR --bindir)
query_llvm(LLVM_INCLUDE_DIR --includedir)
query_llvm(LLVM_LIBRARY_DIR --libdir)
query_llvm(LLVM_ARCHIVES --link-static --libfiles x86codegen nvptxcodegen passes linker irreader executionengine option
           coverage frontenddriver frontendhlsl frontendopenmp windowsdriver plugins)
list(FILTER LLVM_ARCHIVES EXCLUDE REGEX Polly)
file(GLOB CLANG_ARCHIVES ${LLVM_LIBRARY_DIR}/libclang*.a)
set(CLANG ${LLVM_BINARY_DIR}/clang)
set(OPENCL_BASE_HEADER ${LLVM_LIBRARY_DIR}/clang/22/include/opencl-c-base.h)

find_library(ZLIB_ARCHIVE libz.a REQUIRED)
find_library(ZSTD_ARCHIVE libzstd.a REQUIRED)
find_library(SPIRV_TOOLS_ARCHIVE libSPIRV-Tools.a REQUIRED)
find_file(SPIRV_OPENCL_GRAMMAR spirv/unified1/extinst.opencl.std.100.grammar.json REQUIRED)
find_file(LIBCLC_BITCODE nvptx64--.bc PATHS /usr/lib/clc /usr/share/clc ${LLVM_LIBRARY_DIR}/clc REQUIRED)

# Clang and LLVM are linked statically and hidden, so that another LLVM in the process does no harm.
add_library(llvm INTERFACE)
target_include_directories(llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIR})
target_link_libraries(llvm INTERFACE ${CLANG_ARCHIVES} ${LLVM_ARCHIVES} ${ZLIB_ARCHIVE} ${ZSTD_ARCHIVE})

# Static too, so that the command runs where libdrm is not installed.
find_library(DRM_ARCHIVE libdrm.a REQUIRED)
find_path(DRM_INCLUDE_DIR drm.h PATH_SUFFIXES libdrm REQUIRED)
add_library(libdrm INTERFACE)
target_include_directories(libdrm SYSTEM INTERFACE ${DRM_INCLUDE_DIR})
target_link_libraries(libdrm INTERFACE ${DRM_ARCHIVE})

find_package(OpenCL REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# For programs that use a driver through the ICD loader.
add_library(opencl_client INTERFACE)
target_link_libraries(opencl_client INTERFACE OpenCL::OpenCL)
target_compile_definitions(opencl_client INTERFACE CL_HPP_TARGET_OPENCL_VERSION=300 CL_HPP_MINIMUM_OPENCL_VERSION=110
                           CL_HPP_ENABLE_EXCEPTIONS)
