#include "c_support.hpp"

namespace kiln::test {
namespace {

/// The handles' types are the only incomplete structs.
template <class T>
concept HandlePointer = std::is_pointer_v<T> && std::is_class_v<std::remove_pointer_t<T>> &&
                        !requires { sizeof(std::remove_pointer_t<T>); };

template <class T, class Pointee = std::remove_pointer_t<T>>
concept ResultPointer = std::is_pointer_v<T> && std::is_object_v<Pointee> &&
                        !std::is_const_v<Pointee> && !HandlePointer<T>;

/// What to pass for each kind of pointer.
struct Pointers {
  void* handle = nullptr;
  void* result = nullptr;
  void* other = nullptr;

  template <class T>
  [[nodiscard]] T as() const {
    if constexpr (std::is_pointer_v<T> && !std::is_function_v<std::remove_pointer_t<T>>) {
      return static_cast<T>(HandlePointer<T> ? handle : ResultPointer<T> ? result : other);
    } else {
      return {};
    }
  }
};

struct CFunction {
  template <class... Parameters>
  CFunction(const char* called, kiln_status (*function)(Parameters...))
      : name(called),
        takes_pointer((std::is_pointer_v<Parameters> || ...)),
        takes_handle((HandlePointer<Parameters> || ...)),
        gives_result((ResultPointer<Parameters> || ...)),
        address(reinterpret_cast<void (*)()>(function)),
        call([](void (*erased)(), [[maybe_unused]] const Pointers& pointers) {
          return reinterpret_cast<decltype(function)>(erased)(pointers.as<Parameters>()...);
        }) {}

  void check_refusal(const Pointers& pointers, const char* words) const {
    INFO(name);
    CHECK(call(address, pointers) == KILN_INVALID_ARGUMENT);
    CHECK_CONTAINS(kiln_last_error(), words);
  }

  std::string name;
  bool takes_pointer;
  bool takes_handle;
  bool gives_result;
  void (*address)();
  kiln_status (*call)(void (*)(), const Pointers&);
};

}  // namespace

TEST_CASE("every C function refuses a handle that is null, released or of another kind") {
#define KILN_FUNCTION(name) {#name, name},
  const CFunction functions[] = {
#include "c_functions.inc"
  };
  REQUIRE(std::size(functions) > 150);

  Owned<kiln_device_list, kiln_device_list_release> list;
  REQUIRE_OK(kiln_device_list_create_of(nullptr, 0, &list.handle));
  auto* released = result_of<kiln_source*>(kiln_source_create);
  kiln_source_release(released);
  std::array<std::uint64_t, 32> zeros{};
  const std::pair<void*, const char*> cases[] = {
      {nullptr, "is null"},
      {released, "has been released"},
      {zeros.data(), "is not a kiln_"},
      {list.handle, "is a kiln_device_list, not a kiln_"}};
  for (const CFunction& function : functions) {
    if (function.name == "kiln_fail" || function.name == "kiln_log_set_callback") continue;
    if (function.takes_pointer) function.check_refusal({}, "is null");
    if (!function.takes_handle) continue;
    for (const auto& [handle, words] : cases) {
      if (handle == list.handle && function.name.starts_with("kiln_device_list")) continue;
      std::array<std::uint64_t, 32> result{1};
      function.check_refusal({handle, result.data(), zeros.data()}, words);
      // That one gives an array, here of no elements.
      if (function.gives_result && function.name != "kiln_program_build_all")
        CHECK_MESSAGE(result[0] == 0, function.name);
    }
  }
}

TEST_CASE("a handle lives until its last release, and one too many does no harm") {
  auto* source = result_of<kiln_source*>(kiln_source_create);
  REQUIRE_OK(kiln_retain(source));
  kiln_source_release(source);
  kiln_queue_release(reinterpret_cast<kiln_queue*>(source));
  CHECK_CONTAINS(kiln_last_error(), "is a kiln_source, not a kiln_queue");
  REQUIRE_OK(kiln_source_set_name(source, "kept"));
  auto* info = result_of<kiln_source_info*>(kiln_source_describe, source);
  kiln_source_release(source);
  kiln_source_release(source);
  CHECK_CONTAINS(kiln_last_error(), "has been released");
  CHECK(kiln_retain(source) == KILN_INVALID_ARGUMENT);
  CHECK(info->name == std::string("kept"));
  kiln_free(info);
  kiln_free(info);
  CHECK_CONTAINS(kiln_last_error(), "has been freed");
}

TEST_CASE("a launch from C refuses an argument that is a bad handle") {
  for_each_rig([](Rig& rig, const Device&) {
    auto* gone = result_of<kiln_buffer*>(kiln_buffer_view, rig.a, 0, 4);
    kiln_buffer_release(gone);
    CHECK(Rig::launch(rig.queue, rig.add, gone, 1) == KILN_INVALID_ARGUMENT);
    CHECK_CONTAINS(kiln_last_error(), "argument 0 is a kiln_buffer that has been released");
    CHECK(Rig::launch(rig.queue, rig.add, reinterpret_cast<kiln_buffer*>(rig.add.handle), 1) ==
          KILN_INVALID_ARGUMENT);
    CHECK_CONTAINS(kiln_last_error(), "argument 0 is a kiln_kernel, not a kiln_buffer");
  });
}

TEST_CASE("the C API names its constants, and refuses other numbers") {
  const auto name = [](auto function, auto value) {
    return std::string(result_of<const char*>(function, value));
  };
  CHECK(name(kiln_origin_name, KILN_ORIGIN_MEMORY) == "memory");
  CHECK(name(kiln_checks_name, KILN_CHECKS_BOUNDS) == "bounds");
  CHECK(name(kiln_cache_mode_name, KILN_CACHE_READONLY) == "readonly");
  CHECK(name(kiln_cache_entry_kind_name, KILN_CACHE_PLUGIN_DATA) == "plugin-data");
  CHECK(kiln_log_set_level(kiln_log_level(-2)) == KILN_INVALID_ARGUMENT);
  CHECK_CONTAINS(kiln_last_error(), "-2 is not a kiln_log_level");

  kiln_type_info type = result_of<kiln_type_info>(kiln_type_of, KILN_F32, 3);
  CHECK(type.size == 16);
  CHECK(text_of(kiln_type_name, &type) == "float3");
  CHECK(kiln_type_of(KILN_F32, 0, &type) == KILN_INVALID_ARGUMENT);
  CHECK(kiln_half_from_double(-2.5) == 0xC100);
  CHECK(kiln_half_to_float(0x3555) == 0.333251953125F);

  auto format = result_of<kiln_image_format_info>(kiln_image_format_get_info,
                                                  kiln_image_format{KILN_RG, KILN_CHANNEL_UNORM16});
  CHECK(std::string(format.order_name) + format.type_name == "rgunorm16");
  CHECK((format.scalar == KILN_U16 && format.channels == 2 && format.normalized &&
         !format.is_integer));
  CHECK(kiln_image_format_get_info({}, &format) == KILN_INVALID_ARGUMENT);
  auto image = result_of<kiln_image_type>(kiln_image_type_parse, "write_only image2d_array_t");
  CHECK(image.access == KILN_WRITE_ONLY);
  const auto shape = result_of<kiln_image_shape_info>(kiln_image_shape_get_info, image.shape);
  CHECK((shape.name == std::string("image2d_array_t") && shape.coordinates == 3 && shape.is_array));
  CHECK(kiln_image_type_parse("float*", &image) == KILN_NOT_FOUND);
}

}  // namespace kiln::test
