#pragma once

#include <functional>
#include <kiln/device.hpp>
#include <string>

namespace kiln::algorithms {

/// The program that `build` gave for this device and key, if it is one of the last few used. Even
/// from its memory cache, `Device::build` reads the whole source, which takes as long as a GPU
/// needs to reduce millions of numbers. Thread-safe.
Program recent_program(const Device& device, std::string key,
                       const std::function<Program()>& build);

}  // namespace kiln::algorithms
