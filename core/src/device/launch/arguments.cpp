#include "device/launch/arguments.hpp"

#include <fmt/format.h>

#include "base/handle_internals.hpp"
#include "device/launch/images.hpp"
#include "device/launch/number.hpp"
#include "device/memory/memory.hpp"

namespace kiln::detail {
namespace {

std::string declaration_of(const Parameter& parameter) {
  const std::string type =
      (parameter.kind == ParameterKind::local ? "__local " : "") + parameter.type_name;
  return parameter.name.empty() ? type : type + ' ' + parameter.name;
}

/// A struct stands for a struct or vector of its size, and so does a vector for a struct.
bool same_aggregate(const Type& given, const Type& wanted) {
  return given.size == wanted.size && given.lanes != 1 && wanted.lanes != 1 &&
         (given.is_struct() || wanted.is_struct());
}

/// The elements that were given, and those to pass instead.
std::string mismatch(const Type& given, const Type& wanted, std::string_view holder) {
  if (given.lanes != 3 && wanted.lanes != 3) {
    return fmt::format("{}; pass {} {}", given.name(), holder, wanted.name());
  }
  const std::string padded =
      wanted.lanes == 3 ? fmt::format(", such as std::array<{}, 4>", info(wanted.scalar).name) : "";
  return fmt::format("{} with {} bytes to an element; pass {} {} with {}{}", given.name(),
                     given.size, holder, wanted.name(), wanted.size, padded);
}

/// Binds one argument to its parameter.
class Binder {
 public:
  Binder(const KernelState& kernel, std::size_t index, const Argument& argument)
      : kernel_(kernel),
        index_(index),
        parameter_(kernel.info.parameters[index]),
        given_(argument) {}

  [[gnu::noinline]] kiln_abi_argument bind(std::uint64_t& converted) const {
    const ParameterKind kind = HandleInternals::kind(given_);
    if (kind != parameter_.kind && !fits_opaque(kind) && !takes_image_object(kind)) [[unlikely]]
      refuse_kind();
    if (HandleInternals::is_exact(given_)) check_vector();
    if (kind == ParameterKind::image) return bind_image(kernel_, index_, given_);
    if (kind == ParameterKind::sampler) return bind_sampler(kernel_, index_, given_);
    if (kind == ParameterKind::buffer) return bind_buffer();
    if (kind == ParameterKind::local) return bind_local();
    return bind_value(converted);
  }

 private:
  [[nodiscard]] bool opaque() const { return parameter_.kind == ParameterKind::opaque; }

  [[nodiscard]] bool fits_opaque(ParameterKind kind) const {
    const Type& type = parameter_.type;
    const bool may_be_pointer = !type.known() || (type.size == 8 && !is_floating(type.scalar));
    return opaque() &&
           (kind == ParameterKind::value || (kind == ParameterKind::buffer && may_be_pointer));
  }

  /// A `kiln::float3` is no `float4`, and no struct of 16 bytes.
  void check_vector() const {
    const bool by_value = HandleInternals::kind(given_) == ParameterKind::value;
    const Type& given = by_value
                            ? HandleInternals::type(given_)
                            : static_cast<const RawBuffer*>(HandleInternals::data(given_))->type();
    const Type& wanted = parameter_.type;
    if (opaque() || !given.known() || !wanted.known() || given == wanted) return;
    if (!by_value && given.lanes != 3 && wanted == Type::of(given.scalar)) return;
    const std::string_view holder = by_value ? "a" : "a buffer of";
    if (given.name() == wanted.name()) {
      refuse(
          fmt::format("{0} kiln::{1}, which is padded to {2} bytes where this language's has "
                      "{3}; pass {0} std::array<{4}, 3>",
                      holder, given.name(), given.size, wanted.size, info(given.scalar).name));
    }
    refuse(fmt::format("{0} kiln::{1}; pass {0} {2}{3}", holder, given.name(), wanted.name(),
                       by_value ? "" : ", or as<std::byte>() if the bits are to be reinterpreted"));
  }

  /// A texture or surface object is a 64-bit integer.
  [[nodiscard]] bool takes_image_object(ParameterKind kind) const {
    const Type& type = parameter_.type;
    return kind == ParameterKind::image && (opaque() || parameter_.kind == ParameterKind::value) &&
           type.size == 8 && type.lanes == 1 && !is_floating(type.scalar) && !kernel_.is_opencl_c &&
           kernel_.device->abilities().image_handles;
  }

  [[nodiscard]] kiln_abi_argument bind_buffer() const {
    const auto* buffer = static_cast<const RawBuffer*>(HandleInternals::data(given_));
    if (buffer == nullptr) return {KILN_ABI_PARAMETER_BUFFER};
    if (!HandleInternals::memory(*buffer)) [[unlikely]] {
      refuse(
          "a kiln::Buffer that is empty: it was never set, or was moved from; for a null pointer, "
          "pass nullptr");
    }
    const Memory& memory = *HandleInternals::memory(*buffer);
    const DeviceInfo& device = kernel_.device->info();
    if (&memory.device() != kernel_.device) [[unlikely]] {
      refuse(
          fmt::format("a buffer of another device ({}, where the kernel's is {}); copy it over "
                      "with copy_to",
                      memory.device().info().selector, device.selector));
    }
    if (!opaque() && !pointee_matches(buffer->type(), parameter_.type)) [[unlikely]] {
      refuse(fmt::format(
          "a buffer of {}, or as<std::byte>() if the bits are meant to be reinterpreted",
          mismatch(buffer->type(), parameter_.type, "a buffer of")));
    }
    if (buffer->empty()) return {KILN_ABI_PARAMETER_BUFFER};
    if (buffer->offset_bytes() != 0) check_alignment(buffer->offset_bytes());
    return {KILN_ABI_PARAMETER_BUFFER, memory.handle(), nullptr, buffer->offset_bytes(),
            buffer->size_bytes()};
  }

  void check_alignment(std::uint64_t offset) const {
    const DeviceInfo& device = kernel_.device->info();
    const std::uint64_t size = opaque() || parameter_.type.is_struct() ? 0 : parameter_.type.size;
    const std::uint64_t alignment =
        std::max<std::uint64_t>(device.view_alignment, std::min<std::uint64_t>(size & -size, 16));
    if (offset % alignment == 0) return;
    refuse(
        fmt::format("a view that starts at byte {}, and on {} its alignment must be {} bytes; "
                    "pass the whole buffer and an offset instead",
                    offset, device.selector, alignment));
  }

  [[nodiscard]] kiln_abi_argument bind_local() const {
    if (!pointee_matches(HandleInternals::type(given_), parameter_.type)) {
      refuse("local memory for " +
             mismatch(HandleInternals::type(given_), parameter_.type, "local memory for"));
    }
    // OpenCL refuses a size of zero.
    return {KILN_ABI_PARAMETER_LOCAL, nullptr, nullptr, 0,
            std::max<std::uint64_t>(HandleInternals::bytes(given_), 1)};
  }

  kiln_abi_argument bind_value(std::uint64_t& converted) const {
    const Type& given = HandleInternals::type(given_);
    const Type& wanted = parameter_.type;
    kiln_abi_argument bound{KILN_ABI_PARAMETER_VALUE, nullptr, HandleInternals::data(given_), 0,
                            HandleInternals::bytes(given_)};
    if (given.known() && given.size != bound.bytes) [[unlikely]] {
      refuse(fmt::format("{} bytes that claim to be {}", bound.bytes, given.name()));
    }
    if (bound.bytes == 0 || bound.value == nullptr) [[unlikely]]
      refuse("a value of no bytes");
    if (given == wanted || !wanted.known()) return bound;
    if (given.lanes == 1 && wanted.lanes == 1) {
      converted = convert(read_number(given.scalar, bound.value));
      bound.value = &converted;
      bound.bytes = wanted.size;
      return bound;
    }
    const bool compatible = !given.known() || opaque() || same_aggregate(given, wanted) ||
                            given.scalar == wanted.scalar;
    if (bound.bytes != wanted.size || !compatible) [[unlikely]] {
      refuse(fmt::format("{} ({} bytes, where the kernel takes {})",
                         given.known() ? "a " + given.name() : "raw data", bound.bytes,
                         wanted.size));
    }
    return bound;
  }

  [[nodiscard]] std::uint64_t convert(AnyNumber number) const {
    Scalar scalar = parameter_.type.scalar;
    if (opaque() && !is_floating(scalar)) {
      // The code shows only a width, so the number's own sign picks between iN and uN after it.
      const auto is_signed = (static_cast<std::uint32_t>(scalar) - 1) | 1U;
      scalar = static_cast<Scalar>(number < 0 ? is_signed : is_signed + 1);
    }
    if (const std::optional<std::uint64_t> bits = exact_bits(number, scalar)) return *bits;
    const bool floating = is_floating(HandleInternals::type(given_).scalar);
    refuse(fmt::format(
        "the {} {}, which a {} cannot hold exactly; cast it if the loss is meant",
        HandleInternals::type(given_).name(),
        floating ? fmt::format("{}", static_cast<double>(number)) : fmt::format("{:.0f}", number),
        info(scalar).name));
  }

  [[noreturn, gnu::cold]] void refuse_kind() const {
    constexpr std::array<std::string_view, 6> remedies{
        "a value", "a kiln::Buffer", "kiln::local<T>(count)",
        "a value", "a kiln::Image",  "a kiln::Sampler"};
    constexpr std::array<std::string_view, 6> nouns{"", "a buffer", "local memory",
                                                    "", "an image", "a sampler"};
    const ParameterKind kind = HandleInternals::kind(given_);
    refuse(fmt::format("{}; pass {}",
                       kind == ParameterKind::value
                           ? "a value (" + HandleInternals::type(given_).name() + ")"
                           : std::string(nouns.at(static_cast<std::size_t>(kind))),
                       remedies.at(static_cast<std::size_t>(parameter_.kind))));
  }

  [[noreturn, gnu::cold]] void refuse(const std::string& what) const {
    refuse_argument(kernel_, index_, what);
  }

  const KernelState& kernel_;
  std::size_t index_;
  const Parameter& parameter_;
  const Argument& given_;
};

/// Binds the usual argument, which has exactly the parameter's type, or none, and is no view.
bool bind_exact(const KernelState& kernel, const Parameter& parameter, const Argument& argument,
                kiln_abi_argument& bound) {
  const void* data = HandleInternals::data(argument);
  if (HandleInternals::kind(argument) != parameter.kind || data == nullptr) return false;
  if (parameter.kind == ParameterKind::value) {
    bound = {KILN_ABI_PARAMETER_VALUE, nullptr, data, 0, HandleInternals::bytes(argument)};
    return HandleInternals::type(argument) == parameter.type && bound.bytes == parameter.type.size;
  }
  if (parameter.kind != ParameterKind::buffer) return false;
  const auto& buffer = *static_cast<const RawBuffer*>(data);
  if (buffer.empty() || buffer.offset_bytes() != 0) return false;
  if (buffer.type() != parameter.type && buffer.type().known()) return false;
  const Memory& memory = *HandleInternals::memory(buffer);
  bound = {KILN_ABI_PARAMETER_BUFFER, memory.handle(), nullptr, 0, buffer.size_bytes()};
  return &memory.device() == kernel.device;
}

[[noreturn, gnu::cold]] void refuse_count(const KernelState& kernel, std::size_t given) {
  const std::vector<Parameter>& parameters = kernel.info.parameters;
  std::string list;
  for (const Parameter& parameter : parameters) {
    list += (list.empty() ? "" : ", ") + declaration_of(parameter);
  }
  std::string cause = fmt::format("it takes {} argument{} ({}) and was given {}", parameters.size(),
                                  parameters.size() == 1 ? "" : "s", list, given);
  if (given < parameters.size()) {
    cause += "; the first one missing is " + declaration_of(parameters[given]);
  }
  refuse_launch(kernel, cause);
}

}  // namespace

bool pointee_matches(const Type& given, const Type& wanted) {
  if (!given.known() || !wanted.known()) return true;
  if (given.is_struct() || wanted.is_struct()) return same_aggregate(given, wanted);
  // Scalars may be seen as vectors and back, but two kinds of vector must have one stride.
  return given.scalar == wanted.scalar &&
         (given.lanes == 1 || wanted.lanes == 1 || given.size == wanted.size);
}

void refuse_launch(const KernelState& kernel, const std::string& cause) {
  throw Error(ErrorCode::invalid_argument,
              fmt::format("cannot launch '{}': {}", kernel.info.name, cause));
}

void refuse_argument(const KernelState& kernel, std::size_t index, const std::string& what) {
  refuse_launch(kernel, fmt::format("parameter {} ({}) was given {}", index,
                                    declaration_of(kernel.info.parameters[index]), what));
}

kiln_abi_argument bind_argument(const KernelState& kernel, std::size_t index, const Argument& given,
                                std::uint64_t& converted) {
  return Binder(kernel, index, given).bind(converted);
}

void bind_arguments(const KernelState& kernel, std::span<const Argument> given,
                    kiln_abi_argument* bound, std::uint64_t* converted) {
  if (given.size() != kernel.info.parameters.size()) refuse_count(kernel, given.size());
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (bind_exact(kernel, kernel.info.parameters[i], given[i], bound[i])) continue;
    bound[i] = bind_argument(kernel, i, given[i], converted[i]);
  }
}

}  // namespace kiln::detail
