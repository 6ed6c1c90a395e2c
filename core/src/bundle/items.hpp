#pragma once

#include <kiln/source.hpp>

#include "bundle/format.hpp"

// What making a bundle and building from one have in common.
namespace kiln::detail {

std::vector<Source::Pair> defines_of(const BundleItem& item);

/// Each as `BACKEND:TARGET`.
std::vector<std::string> targets_of(const BundleItem& item);

/// `'saxpy' with T=float`.
std::string describe_program(std::string_view name, const std::vector<Source::Pair>& defines);

}  // namespace kiln::detail
