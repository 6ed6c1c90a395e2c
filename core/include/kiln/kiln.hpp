#pragma once

// The whole C++ API.
#include <kiln/bundle.hpp>
#include <kiln/cache.hpp>
#include <kiln/device.hpp>
#include <kiln/error.hpp>
#include <kiln/log.hpp>
#include <kiln/pending.hpp>
#include <kiln/tuner.hpp>
#include <kiln/units.hpp>
