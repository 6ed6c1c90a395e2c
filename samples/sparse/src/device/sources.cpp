#include "device/sources.hpp"

#include "kiln/sparse/embedded.hpp"

namespace kiln::sparse {
namespace {

std::string_view integer_name(Width width) {
  constexpr std::array<std::string_view, 4> names{"uchar", "ushort", "uint", "ulong"};
  return names.at(static_cast<std::size_t>(width));
}

/// What kernels/tile.h needs.
Source tile_source(std::string_view file, const Format& format, const TileShape& shape,
                   bool short_indices) {
  return kernel_source(file, format.value_type, shape.group)
      .header("tile.h", embedded_file("tile.h"))
      .define("DENSE_ENTRIES", int{format.levels.back() == LevelType::dense})
      .define("POINTER", integer_name(format.pointer_width))
      .define("INDEX", integer_name(format.index_width))
      .define("ITEM_ENTRIES", shape.item_entries)
      .define("ITEM_FIBERS", shape.item_fibers)
      .define("FAN_IN", 8)
      .define("WINDOW_BITS", short_indices ? 14 : 0);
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

Source plan_source(const DeviceArrays& arrays, const TileShape& shape) {
  // Formats that differ only in what planning never reads share a program.
  Format format = arrays.format;
  format.value_type = ValueType::f32;
  if (format.levels.back() == LevelType::dense) format = {{LevelType::dense}};
  return tile_source("plan.cl", format, shape, may_shrink_indices(arrays, largest(Width::u32) - 1))
      .define("FIBER_WEIGHT", fiber_weight(shape));
}

Source product_source(const DeviceArrays& arrays, std::size_t summed, const TileShape& shape,
                      const Plan& plan) {
  const Format& format = arrays.format;
  const std::size_t last = format.rank() - 1;
  return tile_source(summed == last ? "gather.cl" : "scatter.cl", format, shape, plan.short_indices)
      .header("tensor.h", embedded_file("tensor.h"))
      .define("RANK", format.rank())
      .define("DENSE_SLICES", int{format.levels[0] == LevelType::dense})
      .define("DENSE_FIBERS", int{format.levels[last - 1] == LevelType::dense})
      .define("SUM_OVER_SLICES", int{summed == 0})
      .define("POSITION", integer_name(width_for(arrays.fiber_size(), Width::u32)))
      .define("ALIGNED", int{plan.reads != ScatteredReads::plain})
      .define("PACKED", int{plan.reads == ScatteredReads::packed});
}

}  // namespace kiln::sparse
