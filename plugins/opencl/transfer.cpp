// `Queue::transfer`: boxes between images, buffers and the host.
#include "buffer.hpp"
#include "driver_faults/workarounds.hpp"
#include "image.hpp"
#include "queue.hpp"

namespace kiln::opencl {
namespace {

cl_mem memory_at(const backend::Place& place) {
  return place.image != nullptr ? backend::from_handle<Image>(place.image).memory()
                                : backend::from_handle<Buffer>(place.buffer).memory();
}

/// What OpenCL calls the slice pitch of the host's side. A 1-D array's layers are its slices.
std::size_t host_slice_pitch(const backend::Place& image, const backend::Place& host) {
  const ImageShape shape = backend::from_handle<Image>(image.image).shape();
  if (shape == ImageShape::image1d_array) return host.row_pitch;
  return info(shape).coordinates == 3 ? host.slice_pitch : 0;
}

}  // namespace

void Queue::copy_through_host(const backend::Transfer& transfer) {
  const backend::Place& buffer = transfer.from.image == nullptr ? transfer.from : transfer.to;
  std::vector<std::byte> bytes(buffer.slice_pitch * transfer.extent[2]);
  backend::Transfer half = transfer;
  backend::Place& host = half.from.image == nullptr ? half.from : half.to;
  host = {.host = bytes.data(), .row_pitch = buffer.row_pitch, .slice_pitch = buffer.slice_pitch};
  auto& memory = backend::from_handle<Buffer>(buffer.buffer);
  // Such reads block: see `reads_must_block`.
  if (transfer.from.image == nullptr) read(memory, buffer.offset, bytes.data(), bytes.size());
  transfer_image(half);
  if (transfer.to.image == nullptr) write(memory, buffer.offset, bytes.data(), bytes.size());
  finish();
}

void Queue::transfer_image(const backend::Transfer& transfer) {
  const auto& [size, from, to, extent, texel_bytes] = transfer;
  cl_command_queue queue = queue_.get();
  if (from.host != nullptr) {
    const bool blocks = write_blocks(from.host, from.slice_pitch * extent[2]);
    check_wait(
        api.clEnqueueWriteImage(queue, memory_at(to), blocks, to.origin, extent, from.row_pitch,
                                host_slice_pitch(to, from), from.host, 0, nullptr, nullptr),
        "clEnqueueWriteImage");
  } else if (to.host != nullptr) {
    check_wait(api.clEnqueueReadImage(queue, memory_at(from), read_blocks(to.host), from.origin,
                                      extent, to.row_pitch, host_slice_pitch(from, to), to.host, 0,
                                      nullptr, nullptr),
               "clEnqueueReadImage");
  } else if (from.image == nullptr) {
    const cl_int status = api.clEnqueueCopyBufferToImage(
        queue, memory_at(from), memory_at(to), from.offset, to.origin, extent, 0, nullptr, nullptr);
    if (workaround::refuses_box(device_.physical(), status)) return copy_through_host(transfer);
    check(status, "clEnqueueCopyBufferToImage");
  } else if (to.image == nullptr) {
    const cl_int status = api.clEnqueueCopyImageToBuffer(
        queue, memory_at(from), memory_at(to), from.origin, extent, to.offset, 0, nullptr, nullptr);
    if (workaround::refuses_box(device_.physical(), status)) return copy_through_host(transfer);
    check(status, "clEnqueueCopyImageToBuffer");
  } else {
    check(api.clEnqueueCopyImage(queue, memory_at(from), memory_at(to), from.origin, to.origin,
                                 extent, 0, nullptr, nullptr),
          "clEnqueueCopyImage");
  }
}

bool Queue::transfer(const backend::Transfer& transfer) {
  const auto& [size, from, to, extent, texel_bytes] = transfer;
  if (from.image != nullptr || to.image != nullptr) {
    transfer_image(transfer);
    return true;
  }
  cl_command_queue queue = queue_.get();
  const std::array<std::size_t, 3> from_origin{from.offset};
  const std::array<std::size_t, 3> to_origin{to.offset};
  if (from.host != nullptr) {
    const bool blocks = write_blocks(from.host, from.slice_pitch * extent[2]);
    check_wait(api.clEnqueueWriteBufferRect(queue, memory_at(to), blocks, to_origin.data(),
                                            from_origin.data(), extent, to.row_pitch,
                                            to.slice_pitch, from.row_pitch, from.slice_pitch,
                                            from.host, 0, nullptr, nullptr),
               "clEnqueueWriteBufferRect");
  } else if (to.host != nullptr) {
    check_wait(api.clEnqueueReadBufferRect(queue, memory_at(from), read_blocks(to.host),
                                           from_origin.data(), to_origin.data(), extent,
                                           from.row_pitch, from.slice_pitch, to.row_pitch,
                                           to.slice_pitch, to.host, 0, nullptr, nullptr),
               "clEnqueueReadBufferRect");
  } else {
    const cl_int status = api.clEnqueueCopyBufferRect(
        queue, memory_at(from), memory_at(to), from_origin.data(), to_origin.data(), extent,
        from.row_pitch, from.slice_pitch, to.row_pitch, to.slice_pitch, 0, nullptr, nullptr);
    // The specification's test for an overlap also refuses some boxes that only interleave.
    if (status == CL_MEM_COPY_OVERLAP || workaround::refuses_box(device_.physical(), status)) {
      return false;
    }
    check(status, "clEnqueueCopyBufferRect");
  }
  return true;
}

}  // namespace kiln::opencl
