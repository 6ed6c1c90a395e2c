#include "device/device_arrays.hpp"

#include <bit>

#include "errors.hpp"

namespace kiln::sparse {
namespace {

std::uint64_t length_of(const RawBuffer& array) { return array.size_bytes() / array.type().size; }

Width width_of(const RawBuffer& integers) {
  return static_cast<Width>(std::countr_zero(integers.type().size));
}

std::uint64_t highest_in(const RawBuffer& integers) {
  const bool is_signed = info(integers.type().scalar).suffix.starts_with('i');
  return largest(width_of(integers)) >> int{is_signed};
}

void check_array(const Device& device, std::string_view name, const RawBuffer& array) {
  if (!array.type().known()) {
    refuse("the CSR {} were never set, or have no type; pass a kiln::Buffer of numbers", name);
  }
  if (array.device() != device) {
    refuse("the CSR {} are on {}, not on {}", name, array.device().info().selector,
           device.info().selector);
  }
  if (!array.empty() && array.offset_bytes() % device.info().view_alignment != 0) {
    refuse("the CSR {} are a view that starts at byte {}, and {} needs a multiple of {}", name,
           array.offset_bytes(), device.name(), device.info().view_alignment);
  }
}

void check_integers(const Device& device, std::string_view name, const RawBuffer& array) {
  check_array(device, name, array);
  if (array.type().lanes == 1 && !is_floating(array.type().scalar)) return;
  refuse("the CSR {} must be integers, not {}", name, array.type().name());
}

ValueType value_type_of(const Type& type) {
  using enum ValueType;
  for (const ValueType each : {f32, f64, complex_f32, complex_f64}) {
    if (device_type(each) == type) return each;
  }
  refuse("the CSR values must be float or double, real or complex, not {}", type.name());
}

IndexArray download_integers(const RawBuffer& integers) {
  IndexArray copy(width_of(integers));
  copy.resize(length_of(integers));
  integers.read_bytes(0, copy.writable_bytes());
  return copy;
}

/// An element of `integers` that was read as unsigned, with its sign.
std::string spelled(const RawBuffer& integers, std::uint64_t bits) {
  return bits <= highest_in(integers) ? std::to_string(bits)
                                      : fmt::format("-{}", largest(width_of(integers)) - bits + 1);
}

}  // namespace

RawBuffer upload_bytes(const Device& device, std::span<const std::byte> bytes, Type type) {
  RawBuffer buffer = device.allocate_bytes(bytes.size(), type);
  buffer.write_bytes(0, bytes);
  return buffer;
}

DeviceArrays upload_arrays(const Device& device, const Tensor& tensor) {
  tensor.require_finished();
  const std::size_t rank = tensor.rank();
  if (rank != 2 && rank != 3) refuse("products need a tensor of rank 2 or 3, not {}", rank);
  const auto upload = [&](const auto& array) { return upload_bytes(device, array.bytes()); };
  const std::vector<Level>& levels = tensor.levels();
  const RawBuffer none = device.allocate_bytes(0);
  return {.format = tensor.format(),
          .sizes = tensor.sizes(),
          .slices = tensor.positions(1),
          .fibers = tensor.positions(rank - 1),
          .entries = tensor.values().size(),
          .slice_indices = rank == 3 ? upload(levels[0].indices()) : none,
          .fiber_pointers = rank == 3 ? upload(levels[1].pointers()) : none,
          .fiber_indices = upload(levels[rank - 2].indices()),
          .entry_pointers = upload(levels.back().pointers()),
          .entry_indices = upload(levels.back().indices()),
          .values = upload(tensor.values())};
}

DeviceArrays share_arrays(const Device& device, const CsrArrays& matrix) {
  check_integers(device, "pointers", matrix.pointers);
  check_integers(device, "indices", matrix.indices);
  check_array(device, "values", matrix.values);
  Format format = Format::parse("csr");
  format.pointer_width = width_of(matrix.pointers);
  format.index_width = width_of(matrix.indices);
  format.value_type = value_type_of(matrix.values.type());

  if (matrix.pointers.empty() || length_of(matrix.pointers) - 1 != matrix.rows) {
    refuse("a CSR matrix has one pointer more than rows, but this one has {} rows and {} pointers",
           matrix.rows, length_of(matrix.pointers));
  }
  const std::uint64_t entries = length_of(matrix.values);
  if (length_of(matrix.indices) != entries) {
    refuse("a CSR matrix has an index for each value, but this one has {} indices and {} values",
           length_of(matrix.indices), entries);
  }
  if (entries > highest_in(matrix.pointers)) {
    refuse("CSR pointers of type {} cannot count {} entries", matrix.pointers.type().name(),
           entries);
  }
  const RawBuffer none = device.allocate_bytes(0);
  return {.format = format,
          .sizes = {matrix.rows, matrix.columns},
          .slices = matrix.rows,
          .fibers = matrix.rows,
          .entries = entries,
          .slice_indices = none,
          .fiber_pointers = none,
          .fiber_indices = none,
          .entry_pointers = matrix.pointers.as<std::byte>(),
          .entry_indices = matrix.indices.as<std::byte>(),
          .values = matrix.values.as<std::byte>(),
          .unchecked = &matrix};
}

std::uint64_t index_limit(const CsrArrays& matrix) {
  const std::uint64_t highest = highest_in(matrix.indices);
  return matrix.columns <= highest ? matrix.columns : highest + 1;
}

void refuse_contents(const CsrArrays& matrix) {
  const IndexArray pointers = download_integers(matrix.pointers);
  const std::uint64_t entries = length_of(matrix.values);
  for (std::uint64_t at = 0; at <= matrix.rows; ++at) {
    const auto fault = [&](const std::string& rule) {
      refuse("the arrays are not valid CSR: pointers[{}] is {}, but {}", at,
             spelled(matrix.pointers, pointers[at]), rule);
    };
    if (at == 0 && pointers[at] != 0)
      fault("the first must be 0; pointers and indices count from 0");
    if (pointers[at] > entries) fault(fmt::format("must be from 0 to the {} entries", entries));
    if (at > 0 && pointers[at] < pointers[at - 1]) {
      fault(fmt::format("the one before it is {}; pointers never fall", pointers[at - 1]));
    }
    if (at == matrix.rows && pointers[at] != entries) {
      fault(fmt::format("the last must be the number of entries, {}", entries));
    }
  }
  const IndexArray indices = download_integers(matrix.indices);
  const std::uint64_t limit = index_limit(matrix);
  for (std::uint64_t at = 0, row = 0; at < entries; ++at) {
    if (indices[at] < limit) continue;
    while (pointers[row + 1] <= at) ++row;
    refuse(
        "the arrays are not valid CSR: indices[{}], in row {}, is {}, but there are {} columns, "
        "which count from 0",
        at, row, spelled(matrix.indices, indices[at]), matrix.columns);
  }
  refuse("the CSR arrays changed while they were being checked");
}

}  // namespace kiln::sparse
