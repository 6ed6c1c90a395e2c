// Which transfers the core stages, and when it waits, as a third party's plugin sees them.
#include <sys/wait.h>
#include <unistd.h>

#include "staging_support.hpp"

namespace kiln::test {
namespace {

constexpr std::size_t large = 32 * mebibyte;
constexpr std::uint64_t for_ever = UINT64_MAX;

/// A device that has just been opened, with a buffer.
struct Rig {
  explicit Rig(RemoteKind kind = RemoteKind::gpu, std::size_t size = large)
      : device(remote_device(kind)),
        remote(*reinterpret_cast<Remote*>(device.native_handle())),
        buffer(device.allocate<std::uint8_t>(size)),
        data(noise(size)) {}

  void check_round_trip() const {
    buffer.write(data);
    CHECK(same_bytes(buffer.read(), data));
  }
  void start_long_work(std::uint64_t length) const {
    queue.fill(buffer, 1);
    remote.held_for = length;
  }

  Device device;
  Remote& remote;
  Buffer<std::uint8_t> buffer;
  std::span<const std::uint8_t> data;
  Queue queue = device.queue();
};

}  // namespace

TEST_CASE("a discrete GPU that pins memory gets large transfers through stages") {
  for (const RemoteKind kind : {RemoteKind::gpu, RemoteKind::no_events}) {
    const Rig rig(kind);
    rig.check_round_trip();
    rig.queue.write_async(rig.buffer, rig.data);
    CHECK(rig.remote.pinned_bytes == 3 * large);
    CHECK(rig.remote.ordinary_bytes == 0);
    CHECK(rig.remote.pinned_allocations == 1);
  }
}

TEST_CASE("a transfer that would gain nothing reaches the plugin whole") {
  const auto check_whole = [](const Rig& rig) {
    rig.check_round_trip();
    CHECK(rig.remote.transfers == 2);
    CHECK(rig.remote.pinned_allocations == 0);
  };
  for (const RemoteKind kind : {RemoteKind::no_pinning, RemoteKind::integrated, RemoteKind::cpu})
    check_whole(Rig(kind));
  check_whole(Rig(RemoteKind::gpu, 16 * mebibyte - 1));
  {
    const WithStaging setting("off");
    check_whole(Rig());
  }
  const Rig rig(RemoteKind::gpu);
  const auto pinned = rig.device.allocate_host<std::uint8_t>(large + 5);
  rig.buffer.read_into(0, std::span(pinned).subspan(5));
  CHECK(rig.remote.transfers == 1);
}

TEST_CASE("a read is staged at a size at which a write is not") {
  const Rig rig(RemoteKind::gpu, large - 1);
  rig.buffer.write(rig.data);
  CHECK(rig.remote.pinned_bytes == 0);
  CHECK(same_bytes(rig.buffer.read(), rig.data));
  CHECK(rig.remote.pinned_bytes == large - 1);
}

TEST_CASE("a failure to pin costs only speed, and only while it lasts") {
  const Rig rig;
  rig.remote.refuses_to_pin = true;
  rig.check_round_trip();
  CHECK(rig.remote.transfers == 2);
  rig.remote.refuses_to_pin = false;
  rig.check_round_trip();
  CHECK(rig.remote.pinned_bytes == 2 * large);
}

TEST_CASE("a queued transfer does not wait for earlier work") {
  for (const RemoteKind kind : {RemoteKind::gpu, RemoteKind::no_events}) {
    const Rig rig(kind, 40 * mebibyte);
    Bytes back(rig.data.size());
    rig.start_long_work(for_ever);
    rig.queue.write_async(rig.buffer, rig.data);
    rig.queue.read_async(rig.buffer, back);
    CHECK(rig.remote.waits == 0);
    rig.queue.finish();
    CHECK(same_bytes(back, rig.data));
  }
}

TEST_CASE("a queued transfer does not wait for stages that another queue has yet to empty") {
  const Rig rig;
  const auto second = rig.device.allocate<std::uint8_t>(large);
  const Queue other = rig.device.create_queue();
  rig.remote.held_for = for_ever;
  rig.queue.write_async(rig.buffer, rig.data);
  other.write_async(second, noise(large, 1));
  CHECK(rig.remote.pinned_bytes == large);
  CHECK(rig.remote.waits == 0);
  CHECK(same_bytes(second.read(), noise(large, 1)));
  CHECK(same_bytes(rig.buffer.read(), rig.data));
}

TEST_CASE("where the driver waits for earlier work anyway, the rest is staged") {
  const Rig rig(RemoteKind::gpu, 40 * mebibyte);
  rig.remote.blocks = true;
  rig.start_long_work(for_ever);
  rig.queue.write_async(rig.buffer, rig.data);
  CHECK(rig.remote.ordinary_bytes == 4 * mebibyte);
  CHECK(rig.remote.pinned_bytes == 36 * mebibyte);
  CHECK(same_bytes(rig.buffer.read(), rig.data));
}

TEST_CASE("a blocking transfer waits for earlier work, and is then staged whole") {
  for (const RemoteKind kind : {RemoteKind::gpu, RemoteKind::no_events}) {
    const Rig rig(kind);
    rig.start_long_work(5000);
    CHECK(same_bytes(rig.buffer.read(), Bytes(large, 1)));
    CHECK(rig.remote.pinned_bytes == large);
  }
}

TEST_CASE("a transfer that fails part of the way harms no later one") {
  const Rig rig;
  rig.remote.fails_in = 3;
  CHECK_CONTAINS(error_of([&] { rig.buffer.write(noise(large, 1)); }).what(), "the line broke");
  rig.remote.fails_in = 3;
  CHECK_CONTAINS(error_of([&] { static_cast<void>(rig.buffer.read()); }).what(), "the line broke");
  rig.check_round_trip();
}

TEST_CASE("a forked child is refused the stages, and may drop them") {
  std::optional<Rig> rig(std::in_place);
  rig->queue.write_async(rig->buffer, rig->data);
  const pid_t child = ::fork();
  if (child == 0) {
    try {
      rig->buffer.write(rig->data);
    } catch (const Error& error) {
      rig.reset();
      ::_exit(std::string_view(error.what()).find("forked") == std::string_view::npos);
    }
    ::_exit(2);
  }
  int status = 1;
  ::waitpid(child, &status, 0);
  CHECK(status == 0);
  CHECK(same_bytes(rig->buffer.read(), rig->data));
}

}  // namespace kiln::test
