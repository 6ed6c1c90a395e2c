#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <clblast_c.h>

#include "load_function.hpp"

#define KILN_CLBLAST_FUNCTION(name) \
  ::kiln::peers::load_function<decltype(name)>("libclblast.so.1", #name)
#define KILN_OPENCL_FUNCTION(name) \
  ::kiln::peers::load_function<decltype(name)>("libOpenCL.so.1", #name)
