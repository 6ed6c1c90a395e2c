// Buffers, sub-buffers, their commands and mappings.
#include <array>
#include <atomic>
#include <cstring>
#include <numeric>
#include <random>
#include <thread>

#include "support.hpp"

namespace kiln::test::cl {
namespace {

using Bytes = std::vector<cl_uchar>;
using Three = std::array<std::size_t, 3>;

Owned<cl_mem> buffer_with(const Session& s, cl_mem_flags flags, std::size_t size = 64,
                          void* host = nullptr) {
  return create(clCreateBuffer, s.context, flags, size, host);
}

Owned<cl_mem> part_of(cl_mem buffer, std::size_t origin, std::size_t size, cl_mem_flags flags = 0) {
  const cl_buffer_region region{origin, size};
  return create(clCreateSubBuffer, buffer, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

std::size_t alignment_of(cl_device_id device) {
  return value<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
}

template <class T>
T* map_buffer(cl_command_queue queue, cl_mem buffer, cl_map_flags flags, std::size_t first,
              std::size_t count) {
  cl_int code = 1;
  void* pointer = clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, first * sizeof(T),
                                     count * sizeof(T), 0, nullptr, nullptr, &code);
  REQUIRE_CL(code);
  return static_cast<T*>(pointer);
}

cl_int unmap(cl_command_queue queue, cl_mem memory, void* pointer) {
  return clEnqueueUnmapMemObject(queue, memory, pointer, 0, nullptr, nullptr);
}

void launch_on(cl_command_queue queue, cl_kernel kernel, const Owned<cl_mem>& buffer,
               std::size_t items) {
  REQUIRE_CL(clSetKernelArg(kernel, 0, sizeof(cl_mem), buffer.address()));
  REQUIRE_CL(
      clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
}

constexpr const char* increment_source = "kernel void f(global int* x) { ++x[get_global_id(0)]; }";

/// Random commands on a buffer and its sub-buffers, each done to a copy on the host too.
class BufferModel {
 public:
  BufferModel(Session& s, const std::vector<cl_device_id>& devices, cl_mem_flags flags, int seed)
      : session_(s), random_(seed) {
    std::size_t unit = 0;
    for (cl_device_id device : devices) {
      queues_.push_back(create(clCreateCommandQueue, s.context, device, 0));
      unit = std::max(unit, alignment_of(device));
    }
    expected_ = lent_ = noise(4 * unit);
    views_.push_back({buffer_with(s, flags, lent_.size(), lent_.data()), 0, lent_.size()});
    for (const auto& [first, size] : {std::pair(unit, unit + 5), std::pair(2 * unit, 2 * unit)}) {
      views_.push_back({part_of(views_[0].handle, first, size), first, size});
    }
  }

  void step() {
    cl_command_queue queue = queues_[below(queues_.size())];
    const View& view = views_[below(views_.size())];
    const std::size_t offset = below(view.size);
    const std::size_t size = 1 + below(view.size - offset);
    const std::span model = std::span(expected_).subspan(view.first + offset, size);
    Bytes host = noise(size);
    switch (below(6)) {
      case 0:
        REQUIRE_CL(clEnqueueWriteBuffer(queue, view.handle, CL_FALSE, offset, size, host.data(), 0,
                                        nullptr, nullptr));
        std::ranges::copy(host, model.begin());
        break;
      case 1:
        REQUIRE(std::ranges::equal(session_.read<cl_uchar>(view.handle, queue),
                                   std::span(expected_).subspan(view.first, view.size)));
        break;
      case 2:
        fill(queue, view);
        break;
      case 3:
        copy_rectangle(queue, view);
        break;
      case 4: {
        const View& from = views_[below(views_.size())];
        const std::size_t bytes = std::min(size, from.size);
        const cl_int code = clEnqueueCopyBuffer(queue, from.handle, view.handle, 0, offset, bytes,
                                                0, nullptr, nullptr);
        const auto [low, high] = std::minmax({from.first, view.first + offset});
        REQUIRE(code == (high - low < bytes ? CL_MEM_COPY_OVERLAP : CL_SUCCESS));
        if (code == CL_SUCCESS) std::memcpy(model.data(), &expected_[from.first], bytes);
        break;
      }
      default: {
        const bool keeps = below(2) == 0;
        const std::span mapped(
            map_buffer<cl_uchar>(queue, view.handle,
                                 keeps ? CL_MAP_WRITE : CL_MAP_WRITE_INVALIDATE_REGION, offset,
                                 size),
            size);
        if (keeps) REQUIRE(std::ranges::equal(mapped, model));
        std::ranges::copy(host, mapped.begin());
        std::ranges::copy(host, model.begin());
        REQUIRE_CL(unmap(queue, view.handle, mapped.data()));
      }
    }
    REQUIRE_CL(clFinish(queue));
  }

  void check() const { CHECK(session_.read<cl_uchar>(views_[0].handle) == expected_); }

 private:
  struct View {
    Owned<cl_mem> handle;
    std::size_t first;
    std::size_t size;
  };

  std::size_t below(std::size_t end) { return random_() % end; }
  Bytes noise(std::size_t size) {
    Bytes bytes(size);
    for (cl_uchar& byte : bytes) byte = random_();
    return bytes;
  }

  void fill(cl_command_queue queue, const View& view) {
    const Bytes pattern = noise(std::size_t{1} << below(8));
    const std::size_t room = view.size / pattern.size();
    const std::size_t first = below(room);
    const std::size_t count = below(room - first + 1);
    REQUIRE_CL(clEnqueueFillBuffer(queue, view.handle, pattern.data(), pattern.size(),
                                   first * pattern.size(), count * pattern.size(), 0, nullptr,
                                   nullptr));
    for (std::size_t at = first; at < first + count; ++at) {
      std::ranges::copy(pattern, &expected_[view.first + at * pattern.size()]);
    }
  }

  /// Origins may pass the end of a row, and the rows of the two sides may alternate.
  void copy_rectangle(cl_command_queue queue, const View& view) {
    const Three size{1 + below(4), 1 + below(3), 1 + below(2)};
    const std::size_t row = size[0] + below(6);
    const std::size_t slice = row * (size[1] + below(2));
    const Three from{below(12), below(2), below(2)};
    const Three to{below(12), below(2), below(2)};
    const auto places = [&](const Three& origin) {
      std::vector<std::size_t> all(size[0] * size[1] * size[2]);
      for (std::size_t at = 0; at < all.size(); ++at) {
        all[at] = origin[0] + at % size[0] + (origin[1] + at / size[0] % size[1]) * row +
                  (origin[2] + at / size[0] / size[1]) * slice;
      }
      return all;
    };
    const std::vector read = places(from);
    const std::vector written = places(to);
    const cl_int code =
        clEnqueueCopyBufferRect(queue, view.handle, view.handle, from.data(), to.data(),
                                size.data(), row, slice, row, slice, 0, nullptr, nullptr);
    if (std::max(read.back(), written.back()) >= view.size) {
      REQUIRE(code == CL_INVALID_VALUE);
    } else if (std::ranges::find_first_of(read, written) != read.end()) {
      REQUIRE(code == CL_MEM_COPY_OVERLAP);
    } else {
      REQUIRE_CL(code);
      for (std::size_t at = 0; at < read.size(); ++at) {
        expected_[view.first + written[at]] = expected_[view.first + read[at]];
      }
    }
  }

  Session& session_;
  std::mt19937 random_;
  Bytes lent_;
  Bytes expected_;
  std::vector<Owned<cl_command_queue>> queues_;
  std::vector<View> views_;
};

void follow_model(Session& s, const std::vector<cl_device_id>& devices) {
  int seed = 0;
  for (const cl_mem_flags flags :
       {CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR}) {
    BufferModel model(s, devices, flags, ++seed);
    for (int step = 0; step < (thorough() ? 5000 : 200); ++step) model.step();
    model.check();
  }
}

}  // namespace

TEST_CASE("buffers and sub-buffers hold what a model on the host does") {
  for_each_device([](Session& s) { follow_model(s, {s.device}); });
}

TEST_CASE("a small buffer starts as zeros, even in memory that has been used") {
  for_each_device([](Session& s) {
    for (const std::size_t size : {1, 156, 4096}) {
      CHECK(s.read<cl_uchar>(s.upload(Bytes(size, 7))) == Bytes(size, 7));
      CHECK(s.read<cl_uchar>(buffer_with(s, 0, size)) == Bytes(size, 0));
    }
  });
}

TEST_CASE("a sub-buffer may start at any multiple of 128 bytes") {
  for_each_device([](Session& s) {
    const auto whole = s.upload(std::vector(64, 5));
    launch_on(s.queue, s.kernel(increment_source), part_of(whole, 128, 128), 32);
    std::vector expected(32, 5);
    expected.resize(64, 6);
    CHECK(s.read<int>(whole) == expected);
  });
}

TEST_CASE("buffers follow their commands from one device to another") {
  const std::vector two{devices()[0], devices()[1]};
  Session s(two);
  follow_model(s, two);
}

TEST_CASE("two devices write two sub-buffers at once, and migration loses nothing") {
  Session s({devices()[0], devices()[1]});
  const auto other = create(clCreateCommandQueue, s.context, devices()[1], 0);
  const std::size_t half = std::max(alignment_of(devices()[0]), alignment_of(devices()[1]));
  const std::size_t items = half / sizeof(int);
  const auto whole = s.upload(std::vector(2 * items, 5));
  const auto low = part_of(whole, 0, half);
  const auto high = part_of(whole, half, half);
  const auto increment = s.kernel(increment_source);
  launch_on(s.queue, increment, low, items);
  launch_on(other, increment, high, items);
  launch_on(other, increment, high, items);
  REQUIRE_CL(clFinish(other));

  std::vector expected(items, 6);
  expected.resize(2 * items, 7);
  CHECK(s.read<int>(whole) == expected);
  for (const cl_mem_migration_flags flags : {0, CL_MIGRATE_MEM_OBJECT_HOST}) {
    CHECK_CL(clEnqueueMigrateMemObjects(other, 1, whole.address(), flags, 0, nullptr, nullptr));
    CHECK(s.read<int>(whole, other) == expected);
  }
  CHECK_CL(clEnqueueMigrateMemObjects(
      other, 1, low.address(), CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, nullptr, nullptr));
  CHECK(s.read<int>(high, other) == std::vector(items, 7));
  CHECK(clEnqueueMigrateMemObjects(other, 1, low.address(), 4, 0, nullptr, nullptr) ==
        CL_INVALID_VALUE);
  CHECK(clEnqueueMigrateMemObjects(other, 0, low.address(), 0, 0, nullptr, nullptr) ==
        CL_INVALID_VALUE);
}

TEST_CASE("a rectangle moves between a buffer and the host, and nothing round it changes") {
  for_each_device([](Session& s) {
    const auto buffer = s.upload(Bytes(12, 0));
    Bytes host(8);
    std::iota(host.begin(), host.end(), 1);
    const Three size{2, 2, 1};
    const Three inner{1, 1, 0};
    const Three beside{1, 0, 0};
    CHECK_CL(clEnqueueWriteBufferRect(s.queue, buffer, CL_TRUE, inner.data(), beside.data(),
                                      size.data(), 4, 0, 3, 0, host.data(), 0, nullptr, nullptr));
    CHECK(s.read<cl_uchar>(buffer) == Bytes{0, 0, 0, 0, 0, 2, 3, 0, 0, 5, 6, 0});
    const auto read = [&](const Three& region, std::size_t row, std::size_t slice) {
      return clEnqueueReadBufferRect(s.queue, buffer, CL_TRUE, inner.data(), beside.data(),
                                     region.data(), row, slice, 5, 0, host.data(), 0, nullptr,
                                     nullptr);
    };
    CHECK_CL(read(size, 4, 0));
    CHECK(host == Bytes{1, 2, 3, 4, 5, 6, 5, 6});
    CHECK(read({2, 2, 0}, 4, 0) == CL_INVALID_VALUE);
    CHECK(read({2, 3, 1}, 4, 0) == CL_INVALID_VALUE);
    CHECK(read(size, 1, 0) == CL_INVALID_VALUE);
    CHECK(read(size, 4, 9) == CL_INVALID_VALUE);
    CHECK(read(size, SIZE_MAX, 0) == CL_INVALID_VALUE);
  });
}

TEST_CASE("lent memory is read at the first use, and is where mappings lie") {
  for_each_device([](Session& s) {
    const std::size_t items = alignment_of(s.device) / sizeof(int);
    std::vector<int> host(2 * items);
    const auto buffer = buffer_with(s, CL_MEM_USE_HOST_PTR, host.size() * sizeof(int), host.data());
    const auto part = part_of(buffer, items * sizeof(int), 4 * sizeof(int));
    CHECK(value<void*>(clGetMemObjectInfo, part, CL_MEM_HOST_PTR) == &host[items]);
    std::ranges::fill(host, 10);
    launch_on(s.queue, s.kernel(increment_source), part, 4);

    int* mapped = map_buffer<int>(s.queue, part, CL_MAP_READ, 1, 2);
    CHECK(mapped == &host[items + 1]);
    CHECK(mapped[0] + mapped[1] == 22);
    CHECK(value<cl_uint>(clGetMemObjectInfo, part, CL_MEM_MAP_COUNT) == 1);
    CHECK(unmap(s.queue, part, mapped + 1) == CL_INVALID_VALUE);
    CHECK(clEnqueueUnmapMemObject(s.queue, part, mapped, 1, nullptr, nullptr) ==
          CL_INVALID_EVENT_WAIT_LIST);
    CHECK_CL(unmap(s.queue, part, mapped));
    CHECK(unmap(s.queue, part, mapped) == CL_INVALID_VALUE);
    CHECK_CL(clFinish(s.queue));
  });
}

TEST_CASE("the host's access to a buffer is what its flags say") {
  for_each_device([](Session& s) {
    for (const cl_mem_flags flags :
         {0, CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_NO_ACCESS}) {
      const auto parent = buffer_with(s, flags);
      const auto buffer = part_of(parent, 0, 4);
      const auto code_unless = [&](cl_mem_flags allowing) {
        return flags == 0 || flags == allowing ? CL_SUCCESS : CL_INVALID_OPERATION;
      };
      int word = 0;
      CHECK(clEnqueueWriteBuffer(s.queue, buffer, CL_TRUE, 0, 4, &word, 0, nullptr, nullptr) ==
            code_unless(CL_MEM_HOST_WRITE_ONLY));
      CHECK(clEnqueueReadBuffer(s.queue, buffer, CL_TRUE, 0, 4, &word, 0, nullptr, nullptr) ==
            code_unless(CL_MEM_HOST_READ_ONLY));
      CHECK_CL(clEnqueueFillBuffer(s.queue, buffer, &word, 4, 0, 4, 0, nullptr, nullptr));
      for (const cl_map_flags how : {CL_MAP_READ, CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION}) {
        cl_int code = 1;
        void* mapped =
            clEnqueueMapBuffer(s.queue, buffer, CL_TRUE, how, 0, 4, 0, nullptr, nullptr, &code);
        CHECK(code ==
              code_unless(how == CL_MAP_READ ? CL_MEM_HOST_READ_ONLY : CL_MEM_HOST_WRITE_ONLY));
        if (mapped != nullptr) CHECK_CL(unmap(s.queue, buffer, mapped));
      }
    }
  });
}

TEST_CASE("a sub-buffer inherits flags, and cannot widen them") {
  for_each_device([](Session& s) {
    constexpr cl_mem_flags flags = CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_ALLOC_HOST_PTR;
    const std::size_t unit = alignment_of(s.device);
    const auto parent = buffer_with(s, flags, 2 * unit);
    const auto part = part_of(parent, unit, 8);
    CHECK(value<cl_mem_flags>(clGetMemObjectInfo, part, CL_MEM_FLAGS) == flags);
    CHECK(value<cl_mem>(clGetMemObjectInfo, part, CL_MEM_ASSOCIATED_MEMOBJECT) == parent.get());
    CHECK(value<std::size_t>(clGetMemObjectInfo, part, CL_MEM_OFFSET) == unit);
    CHECK(value<cl_mem_flags>(clGetMemObjectInfo, part_of(parent, 0, 8, CL_MEM_HOST_NO_ACCESS),
                              CL_MEM_FLAGS) ==
          (flags ^ CL_MEM_HOST_READ_ONLY ^ CL_MEM_HOST_NO_ACCESS));

    const auto code = [](cl_mem of, cl_mem_flags own, cl_buffer_region region) {
      return refusal(clCreateSubBuffer, of, own, CL_BUFFER_CREATE_TYPE_REGION, &region);
    };
    for (const cl_mem_flags wider :
         {CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY, CL_MEM_HOST_WRITE_ONLY, CL_MEM_ALLOC_HOST_PTR}) {
      CHECK(code(parent, wider, {0, 8}) == CL_INVALID_VALUE);
    }
    CHECK(code(parent, 0, {unit, unit + 1}) == CL_INVALID_VALUE);
    CHECK(code(parent, 0, {unit, SIZE_MAX}) == CL_INVALID_VALUE);
    CHECK(code(parent, 0, {0, 0}) == CL_INVALID_BUFFER_SIZE);
    CHECK(code(parent, 0, {4, 4}) == CL_MISALIGNED_SUB_BUFFER_OFFSET);
    CHECK(code(part, 0, {0, 4}) == CL_INVALID_MEM_OBJECT);
  });
}

TEST_CASE("bad calls on buffers get their codes, and a message with the cause") {
  for_each_device([](Session& s) {
    int word = 0;
    const auto created = [&](cl_mem_flags flags, std::size_t size, void* host) {
      return refusal(clCreateBuffer, s.context, flags, size, host);
    };
    CHECK(created(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, nullptr) == CL_INVALID_VALUE);
    CHECK(created(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 4, nullptr) == CL_INVALID_VALUE);
    CHECK(created(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, &word) == CL_INVALID_VALUE);
    CHECK(created(1 << 20, 4, nullptr) == CL_INVALID_VALUE);
    CHECK(created(0, 0, nullptr) == CL_INVALID_BUFFER_SIZE);
    CHECK(created(0, SIZE_MAX, nullptr) == CL_INVALID_BUFFER_SIZE);
    CHECK(created(0, 4, &word) == CL_INVALID_HOST_PTR);
    CHECK(created(CL_MEM_COPY_HOST_PTR, 4, nullptr) == CL_INVALID_HOST_PTR);
    const std::array<cl_mem_properties, 3> unknown{1, 1, 0};
    CHECK(refusal(clCreateBufferWithProperties, s.context, unknown.data(), 0, 4, nullptr) ==
          CL_INVALID_PROPERTY);

    const auto buffer = buffer_with(s, 0);
    const auto read = [&](cl_mem from, std::size_t offset, void* to) {
      return clEnqueueReadBuffer(s.queue, from, CL_TRUE, offset, 4, to, 0, nullptr, nullptr);
    };
    s.messages();
    CHECK(read(buffer, 61, &word) == CL_INVALID_VALUE);
    CHECK_CONTAINS(s.messages(), "4 bytes from byte 61 do not fit in a buffer of 64");
    CHECK(read(buffer, SIZE_MAX - 1, &word) == CL_INVALID_VALUE);
    CHECK(read(buffer, 0, nullptr) == CL_INVALID_VALUE);
    CHECK(read(nullptr, 0, &word) == CL_INVALID_MEM_OBJECT);
    CHECK(read(buffer_with(Session({s.device}), 0), 0, &word) == CL_INVALID_CONTEXT);
    CHECK(clEnqueueFillBuffer(s.queue, buffer, &word, 3, 0, 3, 0, nullptr, nullptr) ==
          CL_INVALID_VALUE);
    CHECK(clEnqueueFillBuffer(s.queue, buffer, &word, 4, 2, 4, 0, nullptr, nullptr) ==
          CL_INVALID_VALUE);
    const auto mapped = [&](cl_map_flags flags, std::size_t size) {
      return refusal(clEnqueueMapBuffer, s.queue, buffer, CL_TRUE, flags, 0, size, 0, nullptr,
                     nullptr);
    };
    CHECK(mapped(CL_MAP_READ, 0) == CL_INVALID_VALUE);
    CHECK(mapped(CL_MAP_READ, 65) == CL_INVALID_VALUE);
    CHECK(mapped(CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 4) == CL_INVALID_VALUE);
  });
}

TEST_CASE("a released buffer lasts until its commands end, and then calls back, newest first") {
  for_each_device([](Session& s) {
    const Bytes values(256, 7);
    auto buffer = s.upload(values);
    auto part = part_of(buffer, 0, 256);
    static std::atomic<int> calls;
    calls = 0;
    const auto first = [](cl_mem, void*) { calls = 10 * calls + 1; };
    const auto second = [](cl_mem, void*) { calls = 10 * calls + 2; };
    CHECK_CL(clSetMemObjectDestructorCallback(buffer, first, nullptr));
    CHECK_CL(clSetMemObjectDestructorCallback(buffer, second, nullptr));
    CHECK(clSetMemObjectDestructorCallback(buffer, nullptr, nullptr) == CL_INVALID_VALUE);

    const auto gate = s.user_event();
    Bytes host(256);
    CHECK_CL(clEnqueueReadBuffer(s.queue, part, CL_FALSE, 0, 256, host.data(), 1, gate.address(),
                                 nullptr));
    buffer.reset();
    part.reset();
    CHECK(calls == 0);
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK_CL(clFinish(s.queue));
    CHECK(host == values);
    // The callbacks may come on the driver's thread; the test's limit on time bounds this.
    while (calls < 10) std::this_thread::yield();
    CHECK(calls == 21);
  });
}

TEST_CASE("a buffer's callback comes after a command that was running when it was released") {
  for_each_device([](Session& s) {
    struct Seen {
      std::vector<int> host = std::vector<int>(1 << 16);
      int last = 0;
    } seen;
    auto buffer = s.upload(std::vector(seen.host.size(), 3));
    CHECK_CL(clEnqueueReadBuffer(s.queue, buffer, CL_FALSE, 0, seen.host.size() * sizeof(int),
                                 seen.host.data(), 0, nullptr, nullptr));
    const auto look = [](cl_mem, void* data) {
      static_cast<Seen*>(data)->last = static_cast<Seen*>(data)->host.back();
    };
    CHECK_CL(clSetMemObjectDestructorCallback(buffer, look, &seen));
    buffer.reset();
    CHECK_CL(clFinish(s.queue));
    CHECK(seen.last == 3);
  });
}

}  // namespace kiln::test::cl
