#pragma once

#include <kiln/device.hpp>
#include <kiln/sparse/tensor.hpp>
#include <optional>
#include <vector>

namespace kiln::sparse {

/// The most work that one group of work-items takes on. For experiments and tests.
struct TileShape {
  std::uint32_t group;         ///< Work-items: a power of two, from 64.
  std::uint32_t item_entries;  ///< For each work-item.
  std::uint32_t item_fibers;   ///< For each work-item. A fiber is a row in CSR, a column in CSC.

  /// The default.
  static TileShape best_for(const DeviceInfo& device, ValueType type);

  [[nodiscard]] std::uint32_t entries() const { return group * item_entries; }
  [[nodiscard]] std::uint32_t fibers() const { return group * item_fibers; }
};

/// How a product reads entries whose indices are scattered. For experiments and tests.
enum class ScatteredReads {
  plain,    ///< From the start of each tile.
  aligned,  ///< In whole cache lines.
  packed,   ///< The same, and with 24 bits for an index where that is enough.
};

struct ProductOptions {
  /// The dimension that products sum over. Default: the last. With 0, a matrix acts as its
  /// transpose.
  std::optional<std::size_t> dimension;
  std::optional<TileShape> tile;
  ScatteredReads scattered = ScatteredReads::packed;
};

/// A CSR matrix that is already on a device. Pointers and indices are integers of any width, signed
/// or not, and count from 0. A row's indices may come in any order, and repeats add up.
struct CsrArrays {
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;
  RawBuffer pointers;  ///< Where each row's entries begin, and then how many there are in all.
  RawBuffer indices;   ///< Each entry's column.
  RawBuffer values;    ///< Each entry's float or double, real or complex.
};

struct DeviceArrays;

/// A tensor of rank 2 or 3 on a device, with kernels built for its format.
///
/// Products are fastest, and have the same bits on every run, if they sum over the dimension of the
/// last level, as with CSR. Otherwise, as with CSC, they use atomic additions.
///
/// Copies share the device memory, and threads may multiply at once. Failures throw `kiln::Error`.
class DeviceTensor {
 public:
  /// Uploads the tensor, plans the work on the device and builds the kernels. Blocks.
  DeviceTensor(const Device& device, const Tensor& tensor, const ProductOptions& options = {});
  /// The same without a copy, once the device's queues have finished. Arrays that are not valid CSR
  /// throw `ErrorCode::invalid_argument`, naming the first fault. The values may change between
  /// products; the pointers and indices must not.
  DeviceTensor(const Device& device, const CsrArrays& matrix, const ProductOptions& options = {});

  [[nodiscard]] ValueType value_type() const { return value_type_; }
  /// The size of the dimension that is summed over.
  [[nodiscard]] std::uint64_t operand_size() const { return operand_size_; }
  /// The sizes of the other dimensions. A result is dense and row-major.
  [[nodiscard]] const std::vector<std::uint64_t>& result_sizes() const { return result_sizes_; }
  [[nodiscard]] std::uint64_t result_size() const { return result_size_; }
  /// The time from having the arrays on the device to having the plan, without building kernels.
  [[nodiscard]] Seconds planning_time() const { return planning_time_; }

  /// y = A x. With `columns`, both are row-major blocks that wide. The buffers must have the
  /// tensor's value type and exactly the right sizes, and must not overlap. Returns without
  /// waiting, so `queue` may be a recording one.
  void multiply(const Queue& queue, const RawBuffer& x, const RawBuffer& y,
                std::uint64_t columns = 1) const;
  /// The same from and to host memory. Blocks.
  [[nodiscard]] ValueArray multiply(const ValueArray& x, std::uint64_t columns = 1) const;
  /// Also gives the device's time for the product, without the transfers.
  [[nodiscard]] ValueArray multiply(const ValueArray& x, std::uint64_t columns,
                                    Seconds& time) const;

 private:
  void prepare(const DeviceArrays& arrays, const ProductOptions& options);
  void check_buffer(std::string_view name, const RawBuffer& buffer, std::uint64_t rows,
                    std::uint64_t columns) const;
  void gather(const Queue& queue, const RawBuffer& x, const RawBuffer& y,
              std::uint64_t columns) const;
  void launch(const Queue& queue, const Kernel& kernel, std::uint64_t groups, std::uint64_t rounds,
              std::initializer_list<Argument> arguments) const;

  Device device_;
  ValueType value_type_{};
  std::uint64_t operand_size_ = 0;
  std::vector<std::uint64_t> result_sizes_;
  std::uint64_t result_size_ = 1;
  Seconds planning_time_{};

  std::uint32_t group_ = 0;
  bool writes_every_result_ = false;
  std::vector<RawBuffer> storage_;  ///< The kernels' `TENSOR_PARAMETERS`.
  RawBuffer tiles_;
  RawBuffer long_fibers_;
  std::uint64_t pieces_ = 0;
  Kernel multiply_vector_;
  Kernel multiply_block_;
  Kernel add_pieces_;
  Kernel scatter_block_;  ///< Set instead of the others.
};

}  // namespace kiln::sparse
