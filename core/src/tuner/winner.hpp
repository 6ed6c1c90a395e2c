#pragma once

#include <kiln/tuner.hpp>
#include <optional>
#include <string>

// Stored tuning results. docs/tuning.md gives the format.
namespace kiln::detail {

std::string winner_key(const Device& device, const TuningProblem& problem);

/// Empty if there is none that this version can read.
std::optional<TuningResult> find_winner(const std::string& key);

void store_winner(const std::string& key, const std::string& label, const TuningResult& result);

}  // namespace kiln::detail
