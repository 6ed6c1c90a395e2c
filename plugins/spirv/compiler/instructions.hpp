#pragma once

#include <algorithm>
#include <spirv_cross/spirv.hpp>
#include <vector>

#include "image.hpp"

// Reading and writing the instructions of a module that is known to be well formed.
namespace kiln::spirv {

inline constexpr std::size_t version_word = 1;
inline constexpr std::size_t id_bound_word = 3;
inline constexpr std::size_t header_words = 5;

struct Instruction {
  spv::Op op;
  Words operands;

  /// Whether this is an `OpDecorate` of that kind. Its operands are the ID, the kind and a value.
  [[nodiscard]] bool decorates(spv::Decoration kind) const {
    return op == spv::OpDecorate && operands[1] == kind;
  }
};

using Instructions = std::vector<Instruction>;

inline Instructions instructions_of(const Words& module) {
  Instructions list;
  for (auto word = module.begin() + header_words; word != module.end();) {
    const auto end = word + (*word >> spv::WordCountShift);
    list.push_back({static_cast<spv::Op>(*word & spv::OpCodeMask), Words(word + 1, end)});
    word = end;
  }
  return list;
}

/// Replaces all of `module` but its header.
inline void set_instructions(Words& module, const Instructions& list) {
  module.resize(header_words);
  for (const auto& [op, operands] : list) {
    module.push_back((operands.size() + 1) << spv::WordCountShift | op);
    module.insert(module.end(), operands.begin(), operands.end());
  }
}

/// Puts `added` before the first `op`, which there is.
inline void insert_before(Instructions& list, spv::Op op, const Instructions& added) {
  list.insert(std::ranges::find(list, op, &Instruction::op), added.begin(), added.end());
}

}  // namespace kiln::spirv
