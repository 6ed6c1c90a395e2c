#include <algorithm>
#include <kiln/sparse/format.hpp>
#include <kiln/support/text.hpp>
#include <numeric>

#include "ascii.hpp"
#include "errors.hpp"

namespace kiln::sparse {
namespace {

struct Alias {
  std::string_view name;
  std::string levels;
};

std::array<Alias, 6> aliases(std::size_t rank) {
  return {{{"csr", "dc"},
           {"csc", "dc:1,0"},
           {"dcsr", "cc"},
           {"dcsc", "cc:1,0"},
           {"dense", std::string(rank, 'd')},
           {"csf", std::string(rank, 'c')}}};
}

std::string without_alias(std::string_view name, std::size_t rank) {
  std::string lower = lower_case(name);
  for (const Alias& alias : aliases(rank)) {
    if (alias.name == lower) return alias.levels;
  }
  return lower;
}

}  // namespace

std::vector<std::size_t> natural_order(std::size_t rank) {
  std::vector<std::size_t> order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

void check_order(std::span<const std::size_t> order, std::size_t rank) {
  if (std::ranges::is_permutation(order, natural_order(rank))) return;
  refuse("the order {} must name each of the {} dimensions once, counting from 0", describe(order),
         rank);
}

Format Format::parse(std::string_view name, std::size_t rank) {
  const std::string spelled = without_alias(name, rank);
  const std::vector<std::string_view> parts = support::split(spelled, ':');
  if (parts.empty() || parts.size() > 2 || parts[0].find_first_not_of("dc") != name.npos) {
    refuse(
        "'{}' is not a format; use dense, csr, csc, dcsr, dcsc or csf, or d (dense) or c "
        "(compressed) for each level and optionally their dimensions, as in cdc:2,0,1",
        name);
  }
  if (parts[0].size() != rank) {
    refuse("the format '{}' has {} levels, but the tensor has rank {}", name, parts[0].size(),
           rank);
  }
  Format format{.order = natural_order(rank)};
  for (const char letter : parts[0]) {
    format.levels.push_back(letter == 'd' ? LevelType::dense : LevelType::compressed);
  }
  if (parts.size() == 2) {
    format.order.clear();
    for (const std::string_view dimension : support::split(parts[1], ',')) {
      format.order.push_back(support::parse_number<std::size_t>(dimension));
    }
    check_order(format.order, rank);
  }
  return format;
}

std::string Format::name() const {
  std::string spelled;
  for (const LevelType level : levels) spelled += level == LevelType::dense ? 'd' : 'c';
  if (order != natural_order(rank())) {
    for (std::size_t level = 0; level < order.size(); ++level) {
      spelled += fmt::format("{}{}", level == 0 ? ':' : ',', order[level]);
    }
  }
  for (const Alias& alias : aliases(rank())) {
    if (alias.levels == spelled) return std::string(alias.name);
  }
  return spelled;
}

}  // namespace kiln::sparse
