#pragma once

#include <kiln/backend/binary.hpp>
#include <kiln/backend/snapshot.hpp>

#include "device_info.hpp"

// Drivers report `real*` for a typedef, and no sizes. Exact types come from kiln-clc.
namespace kiln::opencl {

/// `KernelInfo::data` has one of these for each parameter. Kiln 1.0 left it empty.
inline constexpr char constant_parameter = 'c';
inline constexpr char misread_parameter = '?';  ///< See `workaround::misreads`.
inline constexpr char other_parameter = '-';

/// The kernels as kiln-clc reads them with this device's macros, and as `image` any better text to
/// give the driver. Empty if it is not installed or does not know a vendor's extension; throws for
/// what Kiln supports on no backend.
backend::Binary read_with_clc(const PhysicalDevice& device, const backend::Snapshot& snapshot);

/// The kernels of a built program, with exact types from `declared` where the two agree. Unless it
/// `has_argument_info`, all that is known of parameters comes from `declared`'s declarations.
std::vector<backend::KernelInfo> reflect(const PhysicalDevice& device, cl_program program,
                                         const std::vector<backend::KernelInfo>& declared,
                                         bool has_argument_info);

/// `declared`, or else one with no name if the driver keeps any. OpenCL gives the host no way to a
/// variable, but the core must know that the program has state.
std::vector<backend::VariableInfo> reflect_variables(
    const PhysicalDevice& device, cl_program program,
    const std::vector<backend::VariableInfo>& declared);

}  // namespace kiln::opencl
