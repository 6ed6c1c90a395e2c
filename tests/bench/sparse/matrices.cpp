#include "matrices.hpp"

#include <algorithm>
#include <cmath>

#include "bench.hpp"

namespace kiln::bench::sparse {
namespace {

Tensor empty_csr(std::uint64_t order, ValueType type) {
  Format format = Format::parse("csr");
  format.value_type = type;
  return {{order, order}, format};
}

struct Mesh {
  std::array<std::int64_t, 3> nodes;
  /// Whether nodes that meet only at an edge or a corner are coupled.
  bool corners;
  /// At each node. Coupled nodes share a dense block.
  std::uint64_t unknowns = 1;

  [[nodiscard]] std::uint64_t node_count() const { return nodes[0] * nodes[1] * nodes[2]; }

  /// The unknowns that those of `node` are coupled to, in rising order.
  void find_columns(std::int64_t node, std::vector<std::uint64_t>& columns) const {
    const std::int64_t x = node % nodes[0];
    const std::int64_t y = node / nodes[0] % nodes[1];
    const std::int64_t z = node / nodes[0] / nodes[1];
    columns.clear();
    for (std::int64_t k = std::max(z - 1, 0L); k < std::min(z + 2, nodes[2]); ++k) {
      for (std::int64_t j = std::max(y - 1, 0L); j < std::min(y + 2, nodes[1]); ++j) {
        for (std::int64_t i = std::max(x - 1, 0L); i < std::min(x + 2, nodes[0]); ++i) {
          if (!corners && int(i != x) + int(j != y) + int(k != z) > 1) continue;
          const std::uint64_t first = ((k * nodes[1] + j) * nodes[0] + i) * unknowns;
          for (std::uint64_t at = 0; at < unknowns; ++at) columns.push_back(first + at);
        }
      }
    }
  }
};

/// A Laplacian with uneven weights, made barely positive definite, so that a solve goes on for
/// long.
Tensor mesh_matrix(const Mesh& mesh, ValueType type) {
  Tensor matrix = empty_csr(mesh.node_count() * mesh.unknowns, type);
  std::vector<std::uint64_t> columns;
  for (std::uint64_t row = 0; row < matrix.sizes()[0]; ++row) {
    if (row % mesh.unknowns == 0) mesh.find_columns(row / mesh.unknowns, columns);
    const auto weight = [row](std::uint64_t column) {
      return 1 + noise(row * column + row + column);
    };
    double diagonal = -weight(row);
    for (const std::uint64_t column : columns) diagonal += weight(column);
    for (const std::uint64_t column : columns) {
      matrix.insert({row, column}, column == row ? 1.0001 * diagonal : -weight(column));
    }
  }
  matrix.finish();
  return matrix;
}

/// Row `r` has `length(r)` entries, one at random in each of as many equal parts of the row.
template <class Length>
Tensor scattered_matrix(std::uint64_t order, ValueType type, const Length& length) {
  Tensor matrix = empty_csr(order, type);
  std::uint64_t key = order;
  for (std::uint64_t row = 0; row < order; ++row) {
    const std::uint64_t entries = std::min<std::uint64_t>(length(row), order);
    for (std::uint64_t entry = 0, begin = 0; entry < entries; ++entry, key += 2) {
      const std::uint64_t end = order * (entry + 1) / entries;
      matrix.insert({row, begin + std::uint64_t(noise(key) * (end - begin))}, noise(key + 1) - 0.5);
      begin = end;
    }
  }
  matrix.finish();
  return matrix;
}

std::uint64_t scattered_order(int scale) { return 2'000'000 / (scale * scale * scale); }

constexpr auto all_recipes = std::to_array<Recipe>({
    {"stencil-5", true,
     [](ValueType type, int scale) {
       return mesh_matrix({{2400 / scale, 2400 / (scale * scale), 1}, false}, type);
     }},
    {"stencil-7", true,
     [](ValueType type, int scale) {
       return mesh_matrix({{160 / scale, 160 / scale, 160 / scale}, false}, type);
     }},
    {"stencil-27", true,
     [](ValueType type, int scale) {
       return mesh_matrix({{108 / scale, 108 / scale, 108 / scale}, true}, type);
     }},
    {"block-fem", true,
     [](ValueType type, int scale) {
       return mesh_matrix({{52 / scale, 52 / scale, 52 / scale}, true, 3}, type);
     }},
    {"uniform", false,
     [](ValueType type, int scale) {
       return scattered_matrix(scattered_order(scale), type, [](std::uint64_t) { return 16; });
     }},
    // The share of rows that are longer than n falls as n^-1.2.
    {"power-law", false,
     [](ValueType type, int scale) {
       return scattered_matrix(scattered_order(scale), type, [](std::uint64_t row) {
         return 3 * std::pow(1 - noise(row), -1 / 1.2);
       });
     }},
    // Half of the rows are empty, and one has a million entries.
    {"uneven", false,
     [](ValueType type, int scale) {
       const std::uint64_t order = scattered_order(scale);
       return scattered_matrix(order, type, [order](std::uint64_t row) -> std::uint64_t {
         if (row == order / 3) return order / 2;
         const std::uint64_t stretch = row / 1000;
         return noise(stretch) < 0.5 ? 0 : 48 * noise(row);
       });
     }},
});

}  // namespace

std::span<const Recipe> recipes() { return all_recipes; }

// SplitMix64's output function.
double noise(std::uint64_t key) {
  key = (key + 1) * 0x9e3779b97f4a7c15;
  key = (key ^ (key >> 30)) * 0xbf58476d1ce4e5b9;
  key = (key ^ (key >> 27)) * 0x94d049bb133111eb;
  return static_cast<std::int64_t>((key ^ (key >> 31)) >> 11) * 0x1p-53;
}

ValueArray noise_vector(ValueType type, std::uint64_t size) {
  ValueArray vector(type, size);
  for (std::uint64_t at = 0; at < size; ++at) vector.set(at, noise(~at) - 0.25);
  return vector;
}

std::vector<double> host_product(const Tensor& matrix, const ValueArray& x) {
  const std::span pointers = matrix.levels()[1].pointers().as<std::uint32_t>();
  const std::span columns = matrix.levels()[1].indices().as<std::uint32_t>();
  std::vector<double> y(matrix.sizes()[0]);
  const auto multiply = [&]<class Real>(std::span<const Real> operand) {
    const std::span values = matrix.values().as<Real>();
    for (std::size_t row = 0; row < y.size(); ++row) {
      double sum = 0;
      for (std::size_t at = pointers[row]; at < pointers[row + 1]; ++at) {
        sum += double(values[at]) * operand[columns[at]];
      }
      y[row] = sum;
    }
  };
  is_double(x.type()) ? multiply(x.as<double>()) : multiply(x.as<float>());
  return y;
}

void require_close(const ValueArray& y, const std::vector<double>& expected,
                   const std::string& what) {
  const double tolerance = is_double(y.type()) ? 1e-11 : 1e-3;
  bool close = y.size() == expected.size();
  for (std::size_t row = 0; close && row < expected.size(); ++row) {
    close = std::abs(y[row].real() - expected[row]) <= tolerance * (1 + std::abs(expected[row]));
  }
  require(close, what);
}

}  // namespace kiln::bench::sparse
