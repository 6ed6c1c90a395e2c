// The queue's commands on images.
#include <fmt/format.h>

#include "base/handle_internals.hpp"
#include "device/memory/image.hpp"
#include "device/queue/enqueue.hpp"
#include "device/queue/transfer.hpp"

namespace kiln {
namespace {

using detail::HandleInternals;
using detail::QueueState;

/// A region that lies inside its image.
class ImagePart {
 public:
  ImagePart(const Image& image, const Region& region)
      : image_(HandleInternals::state(image)),
        origin_(region.origin()),
        box_{image_->size_of(region), image_->layout.format.texel_bytes(), "texels"} {}

  [[nodiscard]] const Size3& size() const { return box_.size; }
  [[nodiscard]] bool empty() const { return detail::is_empty(size()); }
  [[nodiscard]] std::uint64_t bytes() const {
    return size()[0] * size()[1] * size()[2] * box_.item_bytes;
  }

  /// Readies the image for a command on `queue`, and gives this side of the transfer.
  kiln_abi_place claim(QueueState& queue, std::string_view action) const {
    claim_memory(queue, image_->memory, action);
    if (detail::RecordingState* recording = queue.recording()) recording->keep(image_);
    if (!image_->on_buffer()) return {image_->handle, {origin_[0], origin_[1], origin_[2]}};
    kiln_abi_place side = box_.place({}, bytes(), "the image");
    side.buffer = image_->memory->handle();
    side.offset = image_->offset + origin_[0] * box_.item_bytes;
    return side;
  }

  /// The other side, in a buffer.
  [[nodiscard]] kiln_abi_place facing(const RawBuffer& buffer) const {
    detail::check_texel_type(buffer.type(), image_->layout.format, "a buffer");
    const kiln_abi_place side = box_.in_buffer(buffer, {});
    if (side.offset % box_.item_bytes == 0) return side;
    throw Error(ErrorCode::invalid_argument,
                fmt::format("cannot copy between an image and a view that starts at byte {}: that "
                            "must be a multiple of the texel's {} bytes",
                            side.offset, box_.item_bytes));
  }

  /// The other side, on the host.
  [[nodiscard]] kiln_abi_place facing(std::span<const std::byte> host, const Placement& placement,
                                      const Type& type) const {
    detail::check_texel_type(type, image_->layout.format, "the host's range");
    const bool is_placed =
        placement.origin != Size3{} || placement.row_pitch != 0 || placement.slice_pitch != 0;
    // More than the region holds most often means another format or size than the image's.
    if (!is_placed && host.size() != bytes()) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("{} texels of {} are {} bytes, and the host's range has {}",
                              detail::size_text(size()), image_->layout.format.name(), bytes(),
                              host.size()));
    }
    return empty() ? kiln_abi_place{} : box_.on_host(host, placement);
  }

  void transfer(QueueState& queue, std::string_view name, const kiln_abi_place& from,
                const kiln_abi_place& to) const {
    enqueue_transfer(queue, name, from, to, size(), box_.item_bytes);
  }

 private:
  const std::shared_ptr<detail::ImageState>& image_;
  Size3 origin_;
  detail::LinearBox box_;
};

/// Room on the host for a copy between devices, once the queue's earlier work is over.
std::vector<std::byte> stop_for_host_copy(QueueState& queue, std::uint64_t bytes) {
  queue.refuse_if_recording("copy between devices");
  queue.finish();
  return std::vector<std::byte>(bytes);
}

}  // namespace

void Queue::copy_image(const Image& from, const Image& to, const Region& region,
                       const Offset3& to_origin) const {
  QueueState& queue = *HandleInternals::state(*this);
  const ImagePart source(from, region);
  const Region to_region(to_origin, source.size());
  const ImagePart target(to, to_region);
  if (from.format() != to.format()) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("cannot copy an image of {} into one of {}: a copy converts nothing; "
                            "use a kernel, or copy the bits through a buffer of std::byte",
                            from.format().name(), to.format().name()));
  }
  if (source.empty()) return;
  if (from.device() != to.device()) {
    std::vector<std::byte> host = stop_for_host_copy(queue, source.bytes());
    from.read_bytes(host, region);
    return to.write_bytes(host, to_region);
  }
  const kiln_abi_place read = source.claim(queue, "copy an image");
  const kiln_abi_place written = target.claim(queue, "copy an image");
  if (from.shape() == to.shape() || read.image == nullptr || written.image == nullptr) {
    return source.transfer(queue, "copy image", read, written);
  }
  // Each API allows other pairs of shapes.
  const RawBuffer between = from.device().allocate_bytes(source.bytes());
  copy_from_image(from, between, region);
  copy_to_image(between, to, to_region);
}

void Queue::copy_to_image(const RawBuffer& from, const Image& to, const Region& region) const {
  QueueState& queue = *HandleInternals::state(*this);
  const ImagePart target(to, region);
  if (target.empty()) return;
  const kiln_abi_place source = target.facing(from);
  if (from.device() != to.device()) {
    std::vector<std::byte> host = stop_for_host_copy(queue, target.bytes());
    from.read_bytes(0, host);
    return to.write_bytes(host, region);
  }
  claim_memory(queue, HandleInternals::memory(from), "copy a buffer");
  target.transfer(queue, "copy to image", source, target.claim(queue, "copy to an image"));
}

void Queue::copy_from_image(const Image& from, const RawBuffer& to, const Region& region) const {
  QueueState& queue = *HandleInternals::state(*this);
  const ImagePart source(from, region);
  if (source.empty()) return;
  const kiln_abi_place target = source.facing(to);
  if (from.device() != to.device()) {
    std::vector<std::byte> host = stop_for_host_copy(queue, source.bytes());
    from.read_bytes(host, region);
    return to.write_bytes(0, host);
  }
  claim_memory(queue, HandleInternals::memory(to), "copy to a buffer");
  source.transfer(queue, "copy from image", source.claim(queue, "copy an image"), target);
}

// CUDA fills no image, and Vulkan only whole ones, so a buffer is filled and copied from.
void Queue::fill_image(const Image& to, const Color& color, const Region& region) const {
  QueueState& queue = *HandleInternals::state(*this);
  const ImagePart whole(to, region);
  const std::vector<std::byte> texel = detail::pack_color(color, to.format());
  if (whole.empty()) return;
  whole.claim(queue, "fill an image");

  const Size3& size = whole.size();
  Size3 step{};
  std::uint64_t bytes = texel.size();
  for (std::size_t axis = 0; axis < 3; ++axis) {
    constexpr std::uint64_t most_bytes = 16 << 20;
    step[axis] = std::min(size[axis], most_bytes / bytes);
    bytes *= step[axis];
  }
  const RawBuffer filled = to.device().allocate_bytes(bytes);
  fill_bytes(filled, texel);
  const auto [left, top, front] = region.origin();
  for (std::uint64_t z = 0; z < size[2]; z += step[2]) {
    for (std::uint64_t y = 0; y < size[1]; y += step[1]) {
      for (std::uint64_t x = 0; x < size[0]; x += step[0]) {
        const ImagePart part(to, {{left + x, top + y, front + z},
                                  {std::min(step[0], size[0] - x), std::min(step[1], size[1] - y),
                                   std::min(step[2], size[2] - z)}});
        part.transfer(queue, "fill image", part.facing(filled), part.claim(queue, "fill an image"));
      }
    }
  }
}

void Queue::write_image_bytes_async(const Image& to, std::span<const std::byte> from,
                                    const Region& region, const Placement& host,
                                    const Type& type) const {
  QueueState& queue = *HandleInternals::state(*this);
  const ImagePart target(to, region);
  const kiln_abi_place source = target.facing(from, host, type);
  if (target.empty()) return;
  target.transfer(queue, "write image", source, target.claim(queue, "write an image"));
}

void Queue::read_image_bytes_async(const Image& from, std::span<std::byte> to, const Region& region,
                                   const Placement& host, const Type& type) const {
  QueueState& queue = *HandleInternals::state(*this);
  const ImagePart source(from, region);
  const kiln_abi_place target = source.facing(to, host, type);
  if (source.empty()) return;
  source.transfer(queue, "read image", source.claim(queue, "read an image"), target);
}

}  // namespace kiln
