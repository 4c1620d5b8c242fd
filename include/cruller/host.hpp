#pragma once
// Cruller's host library: what imaging pipelines need on top of Khronos's opencl.hpp. It works on any OpenCL driver.

#include "cruller/host/argument.hpp"
#include "cruller/host/buffer.hpp"
#include "cruller/host/kernel_manager.hpp"
#include "cruller/host/resident_image.hpp"
#include "cruller/host/temporaries.hpp"
