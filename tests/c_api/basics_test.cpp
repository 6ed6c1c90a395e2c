#include <thread>

#include "c_support.hpp"

namespace kiln::test {
namespace {

constexpr const char* two_kernels = R"(
#include "factor.h"
kernel void scale(global int* data, int2 add, local int* scratch, global int* unused) {
  size_t i = get_global_id(0);
  scratch[get_local_id(0)] = FACTOR * data[i] + add.x + add.y + BIAS;
  data[i] = scratch[get_local_id(0)];
}
kernel void clear(global int* data) { data[get_global_id(0)] = 0; })";

void check_lookup(const kiln_program* program) {
  CHECK(result_of<size_t>(kiln_program_kernel_count, program) == 2);
  OwnedKernel kernel;
  CHECK(kiln_program_kernel_by_name(program, "scail", &kernel.handle) == KILN_NOT_FOUND);
  CHECK_CONTAINS(kiln_last_error(), "scale");
  CHECK(kiln_program_kernel_by_id(program, 2, &kernel.handle) == KILN_NOT_FOUND);
  REQUIRE_OK(kiln_program_kernel_by_id(program, 1, &kernel.handle));
  CHECK(result_of<const char*>(kiln_kernel_name, kernel) == std::string("scale"));
  CHECK(result_of<size_t>(kiln_kernel_id, kernel) == 1);
  CHECK(result_of<size_t>(kiln_kernel_parameter_count, kernel) == 4);
  CHECK(result_of<const char*>(kiln_kernel_parameter_name, kernel, 1) == std::string("add"));
  CHECK(result_of<const char*>(kiln_kernel_parameter_type, kernel, 1) == std::string("int2"));
  CHECK(result_of<uint32_t>(kiln_kernel_max_group_size, kernel) >= 2);
  const auto size = result_of<size_t>(kiln_kernel_code_size, kernel);
  CHECK(size > 100);
  CHECK(result_of<const char*>(kiln_kernel_code, kernel)[size] == '\0');
}

void check_launch(const kiln_device* device, const kiln_program* program) {
  OwnedKernel scale;
  OwnedQueue queue;
  OwnedBuffer data;
  OwnedBuffer floats;
  const int values[] = {1, 2, 3, 4};
  const int add[] = {10, 20};
  REQUIRE_OK(kiln_program_kernel_by_name(program, "scale", &scale.handle));
  REQUIRE_OK(kiln_queue_create(device, &queue.handle));
  REQUIRE_OK(kiln_buffer_upload(device, KILN_I32, 4, values, &data.handle));
  REQUIRE_OK(kiln_buffer_create(device, KILN_F32, 4, &floats.handle));
  kiln_range range{.dimensions = 1, .global = {2}, .group = {2}, .offset = {1}};
  kiln_argument arguments[] = {kiln_argument_buffer(data), kiln_argument_value(KILN_I32, 2, add),
                               kiln_argument_local(8), kiln_argument_null()};
  REQUIRE_OK(kiln_queue_launch(queue, scale, &range, arguments, 4));
  REQUIRE_OK(kiln_queue_finish(queue));

  CHECK(kiln_queue_launch(queue, scale, &range, arguments, 3) == KILN_INVALID_ARGUMENT);
  CHECK(kiln_queue_launch(queue, scale, &range, nullptr, 4) == KILN_INVALID_ARGUMENT);
  arguments[0] = kiln_argument_buffer(floats);
  CHECK(kiln_queue_launch(queue, scale, &range, arguments, 4) == KILN_INVALID_ARGUMENT);
  CHECK_CONTAINS(kiln_last_error(), "int* data");
  arguments[0] = kiln_argument_buffer(nullptr);
  CHECK(kiln_queue_launch(queue, scale, &range, arguments, 4) == KILN_INVALID_ARGUMENT);
  CHECK_CONTAINS(kiln_last_error(), "argument 0 is null");
  arguments[0] = kiln_argument_buffer(data);
  range.dimensions = 4;
  CHECK(kiln_queue_launch(queue, scale, &range, arguments, 4) == KILN_INVALID_ARGUMENT);
  CHECK(read_ints(data) == std::vector{1, 136, 139, 4});
}

}  // namespace

TEST_CASE("the C API builds, looks up and launches") {
  for_each_device([](const Device& known) {
    if (!known.info().accepts(language::opencl_c)) return skip("the device takes no OpenCL C");
    OwnedDevice device;
    OwnedSource source;
    OwnedProgram program;
    OwnedProgram cached;
    REQUIRE_OK(kiln_device_open(known.info().selector.c_str(), &device.handle));
    CHECK(result_of<const kiln_device_info*>(kiln_device_get_info, device)->name == known.name());
    REQUIRE_OK(kiln_source_create(&source.handle));
    REQUIRE_OK(kiln_source_add_string(source, "two.cl", two_kernels));
    REQUIRE_OK(kiln_source_add_define(source, "BIAS", "100"));
    CHECK(kiln_program_build(device, source, &program.handle) == KILN_BUILD_FAILED);
    CHECK_CONTAINS(kiln_last_error(), "factor.h");
    REQUIRE_OK(kiln_source_add_header(source, "factor.h", "#define FACTOR 3"));
    CHECK(kiln_program_find_cached(device, source, &cached.handle) == KILN_NOT_FOUND);
    REQUIRE_OK(kiln_program_build(device, source, &program.handle));
    REQUIRE_OK(kiln_program_find_cached(device, source, &cached.handle));
    CHECK(result_of<kiln_origin>(kiln_program_origin, cached) == KILN_ORIGIN_MEMORY);
    check_lookup(program);
    check_launch(device, program);

    const Source same = Source::string(two_kernels, "two.cl")
                            .define("BIAS", 100)
                            .header("factor.h", "#define FACTOR 3");
    const std::string bundle = Bundle().add(same, known).bytes();
    OwnedProgram bundled;
    REQUIRE_OK(kiln_program_build_from_bundle(device, source, bundle.data(), bundle.size(),
                                              &bundled.handle));
    CHECK(result_of<kiln_origin>(kiln_program_origin, bundled) == KILN_ORIGIN_BUNDLE);
  });
}

TEST_CASE("the C API's buffers count in elements, and outlive their device's handle") {
  for_each_device([](const Device& known) {
    OwnedBuffer whole;
    OwnedBuffer front;
    OwnedBuffer back;
    {
      OwnedDevice device;
      REQUIRE_OK(kiln_device_open(known.info().selector.c_str(), &device.handle));
      CHECK(kiln_buffer_create(device, KILN_F64, SIZE_MAX, &whole.handle) == KILN_OUT_OF_MEMORY);
      CHECK(kiln_buffer_create(device, kiln_type(15), 1, &whole.handle) == KILN_INVALID_ARGUMENT);
      REQUIRE_OK(kiln_buffer_create(device, KILN_I32, 5, &whole.handle));
    }
    const int values[] = {7, 8};
    REQUIRE_OK(kiln_buffer_fill(whole, values));
    REQUIRE_OK(kiln_buffer_write(whole, 1, 1, &values[1]));
    REQUIRE_OK(kiln_buffer_view(whole, 0, 2, &front.handle));
    REQUIRE_OK(kiln_buffer_view(whole, 3, 2, &back.handle));
    REQUIRE_OK(kiln_buffer_copy(front, back));
    CHECK(kiln_buffer_write(whole, 4, 2, values) == KILN_INVALID_ARGUMENT);
    CHECK(kiln_buffer_write(whole, SIZE_MAX, 2, values) == KILN_INVALID_ARGUMENT);
    CHECK(kiln_buffer_read(whole, 0, 1, nullptr) == KILN_INVALID_ARGUMENT);
    CHECK(read_ints(whole) == std::vector{7, 8, 7, 7, 8});
  });
}

TEST_CASE("the C API moves rectangles") {
  for_each_device([](const Device& known) {
    OwnedDevice device;
    OwnedBuffer grid;
    REQUIRE_OK(kiln_device_open(known.info().selector.c_str(), &device.handle));
    CHECK(result_of<int>(kiln_device_fp16, device) == known.fp16());
    const int values[] = {1, 2, 3, 4, 5, 6};
    REQUIRE_OK(kiln_buffer_upload(device, KILN_I32, 6, values, &grid.handle));
    const kiln_placement left{{0}, 3};
    const kiln_placement middle{{1}, 3};
    const kiln_placement right{{2}, 3};
    const uint64_t column[] = {1, 2, 1};
    int read[2] = {};
    REQUIRE_OK(kiln_buffer_copy_rectangle(grid, &left, grid, &right, column));
    REQUIRE_OK(kiln_buffer_read_rectangle(grid, &middle, read, 2, nullptr, column));
    REQUIRE_OK(kiln_buffer_write_rectangle(grid, &left, read, 2, nullptr, column));
    CHECK(kiln_buffer_write_rectangle(grid, &left, read, 1, nullptr, column) ==
          KILN_INVALID_ARGUMENT);
    const uint64_t flat[3] = {1, 2};
    CHECK(kiln_buffer_write_rectangle(grid, &left, read, 2, nullptr, flat) ==
          KILN_INVALID_ARGUMENT);
    CHECK(read_ints(grid) == std::vector{2, 2, 1, 5, 5, 4});
  });
}

TEST_CASE("the C API makes images, moves their regions and launches on them") {
  for_each_device([](const Device& known) {
    OwnedDevice device;
    REQUIRE_OK(kiln_device_open(known.info().selector.c_str(), &device.handle));
    const auto formats = result_of<size_t>(kiln_device_image_format_count, device, KILN_IMAGE_2D);
    if (formats == 0) return skip("the device has no images");
    kiln_supported_format row;
    CHECK(kiln_device_image_format(device, KILN_IMAGE_2D, formats, &row) == KILN_NOT_FOUND);
    REQUIRE_OK(kiln_device_image_format(device, KILN_IMAGE_2D, 0, &row));
    CHECK(row.accesses == known.image_support().formats[0].accesses);
    CHECK(
        result_of<kiln_image_limits>(kiln_device_image_limits, device, KILN_IMAGE_2D).max_size[1] ==
        known.image_support().max_size[1]);

    constexpr kiln_image_format format{KILN_RGBA, KILN_CHANNEL_I32};
    const uint64_t size[] = {1, 3};
    const int values[] = {1, 2, 3, 4};
    const double color[] = {5, 6, 7, 8};
    const kiln_region rows[] = {{{0, 0}, {1, 1}}, {{0, 1}, {1, 1}}, {{0, 2}, {1, 1}}};
    OwnedImage image;
    OwnedImage line;
    OwnedBuffer out;
    REQUIRE_OK(
        kiln_image_create(device, KILN_IMAGE_2D, format, size, KILN_READ_ONLY, &image.handle));
    CHECK(result_of<kiln_image_info>(kiln_image_get_info, image).size[1] == 3);
    REQUIRE_OK(kiln_buffer_upload(device, KILN_I32, 4, values, &out.handle));
    REQUIRE_OK(kiln_image_create_on_buffer(out, format, KILN_READ_WRITE, &line.handle));
    REQUIRE_OK(kiln_image_fill(image, nullptr, color));
    REQUIRE_OK(kiln_image_copy(line, nullptr, image, rows[2].origin));
    REQUIRE_OK(kiln_image_copy_to_buffer(image, &rows[1], out));
    CHECK(read_ints(out) == std::vector{5, 6, 7, 8});
    REQUIRE_OK(kiln_image_write(line, nullptr, values, sizeof values, nullptr));
    REQUIRE_OK(kiln_image_copy_from_buffer(image, &rows[0], out));
    std::vector<int> all(12);
    CHECK(kiln_image_read(image, nullptr, all.data(), 12, nullptr) == KILN_INVALID_ARGUMENT);
    REQUIRE_OK(kiln_image_read(image, nullptr, all.data(), 48, nullptr));
    CHECK(all == std::vector{1, 2, 3, 4, 5, 6, 7, 8, 1, 2, 3, 4});

    if (!known.info().accepts(language::opencl_c)) return skip("the device takes no OpenCL C");
    OwnedSource source;
    OwnedProgram program;
    OwnedKernel kernel;
    OwnedQueue queue;
    REQUIRE_OK(kiln_source_create(&source.handle));
    REQUIRE_OK(kiln_source_add_string(source, "get.cl", R"(
      kernel void get(read_only image2d_t from, sampler_t sampler, global int4* out) {
        *out = read_imagei(from, sampler, (int2)(-9, 1));
      })"));
    REQUIRE_OK(kiln_program_build(device, source, &program.handle));
    REQUIRE_OK(kiln_program_kernel_by_id(program, 0, &kernel.handle));
    REQUIRE_OK(kiln_queue_get_default(device, &queue.handle));
    const kiln_range one{.dimensions = 1, .global = {1}};
    kiln_argument arguments[] = {
        kiln_argument_image(image),
        kiln_argument_sampler(KILN_ADDRESS_CLAMP_TO_EDGE | KILN_FILTER_NEAREST),
        kiln_argument_buffer(out)};
    REQUIRE_OK(kiln_queue_launch(queue, kernel, &one, arguments, 3));
    CHECK(read_ints(out) == std::vector{5, 6, 7, 8});
    for (const kiln_argument& object :
         {kiln_argument_texture(image, KILN_FILTER_NEAREST), kiln_argument_surface(image)}) {
      arguments[0] = object;
      CHECK(kiln_queue_launch(queue, kernel, &one, arguments, 3) == KILN_INVALID_ARGUMENT);
      CHECK_CONTAINS(kiln_last_error(), "CUDA C++");
    }
  });
}

TEST_CASE("the C API lists devices, and keeps one error for each thread") {
  Owned<kiln_device_list, kiln_device_list_release> list;
  REQUIRE_OK(kiln_device_list_create(&list.handle));
  const std::vector<DeviceInfo> expected = list_devices().devices;
  CHECK(result_of<size_t>(kiln_device_list_count, list) == expected.size());
  CHECK(result_of<const kiln_device_info*>(kiln_device_list_get, list, 0)->selector ==
        expected[0].selector);
  const kiln_device_info* info = nullptr;
  CHECK(kiln_device_list_get(list, expected.size(), &info) == KILN_NOT_FOUND);

  OwnedDevice device;
  CHECK(kiln_status_name(kiln_device_open("abacus", &device.handle)) ==
        std::string("KILN_UNAVAILABLE"));
  std::thread([] { kiln_queue_finish(nullptr); }).join();
  CHECK_CONTAINS(kiln_last_error(), "abacus");
  CHECK(std::string_view(kiln_version()) == version());
}

}  // namespace kiln::test
