cmake_minimum_required(VERSION 4.4)
project(Cruller VERSION 0.1.0 LANGUAGES CXX ASM)

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Cruller needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID} "
                      "${CMAKE_CXX_COMPILER_VERSION}. Configure with --fresh, and with CXX naming such a g++.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

set(CRULLER_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined or thread")

include(CTest)
set(CMAKE_INSTALL_DOCDIR share/doc/cruller)
include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)

include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow=local;-Wno-deprecated-declarations;-ffunction-sections;-fdata-sections>")
add_compile_definitions(CL_TARGET_OPENCL_VERSION=300 CRULLER_VERSION="${PROJECT_VERSION}")
add_link_options(-fuse-ld=lld -B${LLVM_BINARY_DIR}) # It need not be on PATH.
# The binaries need only the C library, so they work when copied to another machine.
add_link_options(-static-libstdc++ -static-libgcc
                 LINKER:--gc-sections,--icf=all,--build-id,-z,pack-relative-relocs)
if(CRULLER_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${CRULLER_SANITIZE};-fno-sanitize-recover=all>")
  set(CMAKE_COMPILE_WARNING_AS_ERROR OFF) # Instrumented code makes GCC warn falsely, as its manual says.
  add_link_options(-fsanitize=${CRULLER_SANITIZE})
endif()

add_subdirectory(support)
add_subdirectory(records)
add_subdirectory(kernels)
add_subdirectory(backend)
add_subdirectory(src)
add_subdirectory(include)
add_subdirectory(examples)
add_subdirectory(benchmark)
add_subdirectory(tools)
if(BUILD_TESTING)
  add_subdirectory(utests)
endif()

include(cmake/Packaging.cmake)
