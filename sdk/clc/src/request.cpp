#include "request.hpp"

#include <kiln/backend/opencl_c.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <sstream>

namespace kiln::clc {
namespace {

std::pair<std::string, std::string> split_at_equals(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) return {std::string(text), ""};
  return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

/// OpenCL takes its options as one string, so one of ours may hold several.
void add_option_words(const std::string& text, std::vector<std::string>& options) {
  std::istringstream words(text);
  for (std::string word; words >> word;) options.push_back(word);
}

enum class Takes { nothing, text };

struct KnownFeature {
  std::string_view name;
  Takes takes;
};

/// Those of kiln/backend/opencl_c.hpp.
constexpr auto known_features = std::to_array<KnownFeature>({
    {"buffer_alignment", Takes::text},
    {"define", Takes::text},
    {"extension", Takes::text},
    {"sm", Takes::text},
    {"libdevice", Takes::text},
    {"subgroup_size", Takes::text},
    {"push_constants", Takes::text},
    {"local_memory", Takes::text},
    {"driver", Takes::text},
    {"fp64", Takes::nothing},
    {"int64_atomics", Takes::nothing},
    {"shared_int64_atomics", Takes::nothing},
    {"float_atomics", Takes::nothing},
    {"double_atomics", Takes::nothing},
    {"explicit_layout", Takes::nothing},
    {"fused_fma32", Takes::nothing},
    {"fused_fma64", Takes::nothing},
    {"fp16", Takes::nothing},
    {"subgroup_ballot", Takes::nothing},
    {"integer_dot", Takes::nothing},
    {"variables", Takes::nothing},
    {"channel", Takes::nothing},
    {"images", Takes::nothing},
    {"read_write_images", Takes::nothing},
    {"split_lane_stores", Takes::nothing},
    {"padded_tables", Takes::nothing},
});

/// Takes the version off `OUTPUT@VERSION`.
std::string output_without_version(const std::string& output) {
  const std::size_t mark = output.find('@');
  if (mark == std::string::npos) return output;
  const std::string version = output.substr(mark + 1);
  for (std::uint32_t known = 1; known <= backend::opencl_c_version; ++known) {
    if (version == std::to_string(known)) return output.substr(0, mark);
  }
  throw std::invalid_argument("version '" + version +
                              "' of the contract with plugins is unknown; the latest is " +
                              std::to_string(backend::opencl_c_version));
}

}  // namespace

void Features::add(std::string_view feature) {
  auto [name, value] = split_at_equals(feature);
  const auto* const row = std::ranges::find(known_features, name, &KnownFeature::name);
  if (row == known_features.end()) {
    std::string names;
    for (const KnownFeature& known : known_features) names.append(" ").append(known.name);
    throw std::invalid_argument("the feature '" + name + "' is unknown; there are:" + names);
  }
  // `fp64=1` says what `fp64` does, but `fp64=0` would be taken for its opposite.
  if (row->takes == Takes::nothing && !value.empty() && value != "1") {
    throw std::invalid_argument("the feature '" + name +
                                "' takes no value; leave it out if the device lacks it");
  }
  if (row->takes == Takes::text && value.empty()) {
    throw std::invalid_argument("the feature '" + name + "' needs a value");
  }
  features_.emplace_back(std::move(name), std::move(value));
}

std::vector<std::string> Features::all(std::string_view name) const {
  std::vector<std::string> values;
  for (const auto& [key, value] : features_) {
    if (key == name) values.push_back(value);
  }
  return values;
}

std::string Features::text(std::string_view name) const {
  const std::vector<std::string> values = all(name);
  return values.empty() ? "" : values.back();
}

std::uint64_t Features::number(std::string_view name, std::uint64_t otherwise) const {
  if (!has(name)) return otherwise;
  const std::string value = text(name);
  std::uint64_t result = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), result);
  if (error != std::errc{} || end != value.data() + value.size()) {
    throw BuildError("error: the feature '" + std::string(name) + "' needs a number, not '" +
                     value + "'\n");
  }
  return result;
}

bool Request::has_option(std::string_view option) const {
  return std::ranges::find(options, option) != options.end();
}

bool Request::allows_generic_pointers() const {
  return has_option("-cl-std=CL2.0") || has_option("-cl-std=CL3.0");
}

bool Request::relaxed_math() const {
  return has_option("-cl-fast-relaxed-math") || has_option("-cl-unsafe-math-optimizations");
}

Request parse_command_line(std::span<const std::string_view> arguments) {
  Request request;
  for (const std::string_view argument : arguments) {
    const auto [flag, value] = split_at_equals(argument);
    if (flag == "--output") {
      request.output = output_without_version(value);
    } else if (flag == "--name") {
      request.name = value;
    } else if (flag == "--feature") {
      request.features.add(value);
    } else if (flag == "--option") {
      add_option_words(value, request.options);
    } else if (flag == "--include") {
      request.include_directories.push_back(value);
    } else if (flag == "--check") {
      if (value != "bounds" && value != "all") {
        throw std::invalid_argument("--check takes bounds or all");
      }
      request.checks = value == "all" ? Checks::all : Checks::bounds;
    } else if (flag == "--stop-after") {
      request.stop_after = value;
    } else if (argument == "--debug") {
      request.debug = true;
    } else if (argument == "--fields") {
      request.fields = true;
    } else if (argument == "--text") {
      request.text = true;
    } else if (argument == "--verify") {
      request.verify = true;
    } else if (!argument.starts_with('-') && request.file == "-") {
      request.name = request.file = argument;
    } else {
      throw std::invalid_argument("unknown argument '" + std::string(argument) + "'");
    }
  }
  return request;
}

}  // namespace kiln::clc
