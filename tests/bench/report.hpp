#pragma once

#include <map>
#include <string>

#include "bench.hpp"

// What the harness's `main` needs beyond what benchmarks see.
namespace kiln::bench {

std::map<std::string, void (*)(Run&)>& benchmarks();

/// Above 1 where Kiln is better.
double speedup(const Result& result);

std::string to_line(const Result& result);

}  // namespace kiln::bench
