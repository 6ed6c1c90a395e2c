#pragma once

// The whole C++ API.
#include <kiln/device.hpp>
#include <kiln/error.hpp>
#include <kiln/log.hpp>
#include <kiln/tuner.hpp>
