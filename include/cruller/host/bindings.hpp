#pragma once
// Includes opencl.hpp, with defaults for the versions that the application has not chosen. The library holds objects in
// its wrappers but calls the C API, so it behaves the same with and without CL_HPP_ENABLE_EXCEPTIONS.

#if __cplusplus < 202002L
#error "Cruller's host library needs C++20"
#endif
#ifndef __cpp_exceptions
#error "Cruller's host library needs C++ exceptions"
#endif

#ifndef CL_HPP_TARGET_OPENCL_VERSION
#ifdef CL_TARGET_OPENCL_VERSION
#define CL_HPP_TARGET_OPENCL_VERSION CL_TARGET_OPENCL_VERSION
#else
#define CL_HPP_TARGET_OPENCL_VERSION 300
#endif
#endif
#if CL_HPP_TARGET_OPENCL_VERSION < 120
#error "Cruller's host library needs CL_HPP_TARGET_OPENCL_VERSION 120 or later"
#endif
#ifndef CL_HPP_MINIMUM_OPENCL_VERSION
// The opencl.hpp of 2023.02 does not compile with a minimum of 120 and a later target.
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#endif

#include <CL/opencl.hpp>
