#include "ptx.hpp"

#include <algorithm>
#include <cstdlib>

#include "source_text.hpp"

namespace kiln::cuda {
namespace {

std::uint64_t ptx_number(std::string_view token) {
  return std::strtoull(std::string(token).c_str(), nullptr, 0);
}

/// Reads a declaration such as `.param .align 8 .b8 name[24]`. Untyped bits may be a number of any
/// kind, so they count as a struct.
Parameter read_variable(Tokens tokens) {
  Parameter variable{.kind = ParameterKind::opaque};
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view token = tokens[at];
    if (token == "[" && at + 1 < tokens.size()) {
      variable.type = Type::structure(variable.type.size * ptx_number(tokens[at + 1]));
      variable.type_name.append("[").append(tokens[at + 1]) += ']';
    } else if (is_word(token) && variable.name.empty() && at > 0 && tokens[at - 1] != ".align") {
      variable.name = token;
    } else if (token.size() >= 3 && token[0] == '.' && ptx_number(token.substr(2)) >= 8 &&
               token[1] != 'v') {
      variable.type_name = token.substr(1);
      const std::string suffix = (token[1] == 's' ? 'i' : token[1]) + std::string(token.substr(2));
      const auto* const scalar = std::ranges::find(scalars, suffix, &ScalarInfo::suffix);
      variable.type = scalar != scalars.end() ? Type::of(scalar->scalar)
                                              : Type::structure(ptx_number(token.substr(2)) / 8);
    }
  }
  return variable;
}

/// `tokens` run from the entry's name to the next entry.
backend::KernelInfo read_entry(Tokens tokens) {
  backend::KernelInfo kernel{.name = std::string(tokens[0]), .symbol = std::string(tokens[0])};
  for (const Tokens parameter : parenthesised_list(tokens.subspan(1))) {
    kernel.parameters.push_back(read_variable(parameter));
  }
  int depth = 0;
  for (auto at = tokens.begin(); at + 1 < tokens.end(); ++at) {
    if (*at == "{") ++depth;
    if (*at == "}" && --depth == 0) break;
    if (*at == ".reqntid") {
      kernel.required_group_size = {1, 1, 1};
      for (std::uint32_t& extent : kernel.required_group_size) {
        extent = ptx_number(*++at);
        if (at + 2 >= tokens.end() || *++at != ",") break;
      }
      --at;
    } else if (*at == ".shared" && depth > 0 && at[-1].front() != '.' && !is_word(at[-1])) {
      kernel.local_memory += read_variable({at, std::find(at, tokens.end(), ";")}).type.size;
    }
  }
  return kernel;
}

}  // namespace

std::vector<backend::KernelInfo> read_ptx_entries(std::string_view ptx) {
  const std::vector<std::string_view> tokens = tokenize(ptx);
  std::vector<backend::KernelInfo> kernels;
  for (auto entry = std::ranges::find(tokens, ".entry"); tokens.end() - entry > 1;) {
    const auto next = std::find(entry + 2, tokens.end(), ".entry");
    // A prototype has no body.
    const auto end_of_head =
        std::find_if(entry, next, [](auto token) { return token == "{" || token == ";"; });
    if (end_of_head != next && (*end_of_head == "{" || end_of_head[-1] == ".pragma")) {
      kernels.push_back(read_entry({entry + 1, next}));
    }
    entry = next;
  }
  return kernels;
}

}  // namespace kiln::cuda
