#pragma once

#include <kiln/backend/binary.hpp>
#include <test_support.hpp>

namespace kiln::test {

using Flags = std::vector<std::string>;

/// Runs kiln-clc on `source`, which diagnostics call `k.cl`.
Outcome run_clc(const std::string& source, const Flags& flags);

/// These end the test as failed unless the source builds.
backend::Binary build_with_clc(const std::string& source, const Flags& flags);
std::string ptx_of(const std::string& source, Flags flags = {});
std::string ir_after(const std::string& pass, const std::string& source, Flags flags = {});

/// The log of a build for PTX that must fail.
std::string build_error(const std::string& source, Flags flags = {});

}  // namespace kiln::test
