// A plugin on today's SDK, called as an older or a later core would call it.
#include <kiln/plugin/binary_format.hpp>
#include <kiln/plugin/glue.hpp>

#include "test_support.hpp"

namespace kiln::test {
namespace {

struct SpyQueue final : backend::Queue {
  void launch(const backend::Launch& launch) override { seen = launch; }
  void write(backend::Buffer&, std::uint64_t, const void*, std::uint64_t) override {}
  void read(backend::Buffer&, std::uint64_t, void*, std::uint64_t) override {}
  void copy(backend::Buffer&, std::uint64_t, backend::Buffer&, std::uint64_t,
            std::uint64_t) override {}
  void fill(backend::Buffer&, std::uint64_t, std::uint64_t, std::uint32_t, std::uint32_t) override {
  }
  void finish() override {}

  backend::Launch seen{};
};

struct UnusedProgram final : backend::Program {
  std::unique_ptr<backend::Kernel> create_kernel(const backend::KernelInfo&) override { return {}; }
};

/// Its log says whether the snapshot asked for line numbers.
struct SpyBackend final : backend::Backend {
  std::vector<DeviceInfo> list_devices() override { return {}; }
  std::unique_ptr<backend::Device> open(std::uint32_t) override { return {}; }
  backend::Binary compile(backend::Device*, std::string_view,
                          const backend::Snapshot& source) override {
    return {.image = source.text, .log = source.debug ? "debug" : "plain"};
  }
};

template <class Handle>
Handle* handle_of(backend::Object& object) {
  return reinterpret_cast<Handle*>(&object);
}

std::string plugin_error;

/// The table, started by a core whose services end before the store's.
const kiln_abi_plugin& spy_table() {
  static const kiln_abi_plugin table = [] {
    kiln_abi_host services{};
    std::memset(&services, 0x55, sizeof services);
    services.size = offsetof(kiln_abi_host, store_find);
    services.set_error = [](kiln_abi_text message) { plugin_error = backend::from_abi(message); };
    const kiln_abi_plugin made = plugin::detail::make_table<SpyBackend>();
    static kiln_abi_backend* started = nullptr;
    REQUIRE(made.start(&services, &started) == KILN_ABI_OK);
    return made;
  }();
  return table;
}

}  // namespace

TEST_CASE("the SDK reads nothing beyond the size that a core gives") {
  const kiln_abi_plugin& table = spy_table();
  CHECK((plugin::detail::host->store_find == nullptr));

  SpyBackend spy;
  const auto log_of = [&](std::size_t size) {
    const kiln_abi_snapshot snapshot{.size = size, .text = backend::to_abi("text"), .debug = 1};
    backend::Binary binary;
    const kiln_abi_binary_sink sink = backend::sink_into(binary);
    CHECK(table.compile(handle_of<kiln_abi_backend>(spy), nullptr, {}, &snapshot, &sink) ==
          KILN_ABI_OK);
    CHECK(binary.image == "text");
    return binary.log;
  };
  CHECK(log_of(offsetof(kiln_abi_snapshot, debug)) == "plain");
  CHECK(log_of(sizeof(kiln_abi_snapshot)) == "debug");
  CHECK(log_of(sizeof(kiln_abi_snapshot) + 64) == "debug");

  SpyQueue queue;
  kiln_abi_launch launch{
      .size = offsetof(kiln_abi_launch, local_memory), .group = {4, 5, 6}, .local_memory = 7};
  CHECK(KILN_ABI_HAS(&launch, group));
  CHECK(!KILN_ABI_HAS(&launch, local_memory));
  CHECK(table.queue_launch(handle_of<kiln_abi_queue>(queue), &launch) == KILN_ABI_OK);
  CHECK(queue.seen.group[2] == 6);
  CHECK(queue.seen.local_memory == 0);
  launch.size = sizeof launch;
  CHECK(table.queue_launch(handle_of<kiln_abi_queue>(queue), &launch) == KILN_ABI_OK);
  CHECK(queue.seen.local_memory == 7);
}

TEST_CASE("the SDK refuses a stored kernel with a kind of parameter that it does not know") {
  UnusedProgram program;
  const backend::KernelInfo info{.name = "k", .parameters = {{"in", "later_t", ParameterKind{77}}}};
  kiln_abi_kernel* kernel = nullptr;
  std::uint32_t max_group_size = 0;
  const kiln_abi_status status = backend::with_abi(info, [&](const kiln_abi_kernel_info* abi) {
    return spy_table().kernel_create(handle_of<kiln_abi_program>(program), abi, &kernel,
                                     &max_group_size);
  });
  CHECK(status == KILN_ABI_UNSUPPORTED);
  CHECK_CONTAINS(plugin_error, "(later_t in) of kernel 'k' is of kind 77, which this plugin");
}

TEST_CASE("a plugin opens the binaries of its earlier versions, and names a later one") {
  constexpr plugin::BinaryFormat first{"Test", 1};
  constexpr plugin::BinaryFormat second{"Test", 2};
  const std::string old = first.start().bytes("code").take();
  auto [version, fields] = second.open(old);
  CHECK(version == 1);
  CHECK(fields.bytes() == "code");

  const Error error = error_of([&] { static_cast<void>(first.open(second.start().take())); });
  CHECK(error.code() == ErrorCode::bad_format);
  CHECK_CONTAINS(error.what(), "Test binary has version 2");
}

}  // namespace kiln::test
