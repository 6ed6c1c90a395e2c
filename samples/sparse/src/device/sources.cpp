#include "device/sources.hpp"

#include "device/tiles.hpp"
#include "kiln/sparse/embedded.hpp"

namespace kiln::sparse {
namespace {

std::string_view integer_name(Width width) {
  constexpr std::array<std::string_view, 4> names{"uchar", "ushort", "uint", "ulong"};
  return names.at(static_cast<std::size_t>(width));
}

}  // namespace

Source kernel_source(std::string_view file, ValueType type, std::uint32_t group) {
  return Source::string(embedded_file(file), file)
      .name("sparse-" + std::string(file.substr(0, file.find('.'))))
      .header("values.h", embedded_file("values.h"))
      .define("REAL", is_double(type) ? "double" : "float")
      .define("DOUBLE", int{is_double(type)})
      .define("COMPLEX", int{is_complex(type)})
      .define("GROUP", group);
}

Source product_source(const Tensor& tensor, std::size_t summed, const TileShape& shape,
                      bool short_indices) {
  const Format& format = tensor.format();
  const std::vector<Level>& levels = tensor.levels();
  const std::size_t last = tensor.rank() - 1;
  return kernel_source(summed == last ? "gather.cl" : "scatter.cl", format.value_type, shape.group)
      .header("tensor.h", embedded_file("tensor.h"))
      .define("RANK", tensor.rank())
      .define("DENSE_SLICES", int{levels[0].is_dense()})
      .define("DENSE_FIBERS", int{levels[last - 1].is_dense()})
      .define("DENSE_ENTRIES", int{levels[last].is_dense()})
      .define("SUM_OVER_SLICES", int{summed == 0})
      .define("POINTER", integer_name(format.pointer_width))
      .define("INDEX", integer_name(format.index_width))
      .define("POSITION", integer_name(width_for(levels[last].size(), Width::u32)))
      .define("WINDOW_BITS", short_indices ? window_bits : 0)
      .define("ITEM_ENTRIES", shape.item_entries)
      .define("ITEM_FIBERS", shape.item_fibers)
      .define("FAN_IN", fan_in);
}

}  // namespace kiln::sparse
