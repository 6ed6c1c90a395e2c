#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <kiln/cache.hpp>
#include <kiln/error.hpp>
#include <mutex>

#include "base/environment.hpp"
#include "base/log.hpp"
#include "base/process.hpp"
#include "store/store.hpp"

namespace kiln {
namespace {

using detail::environment_text;

/// In the order of `CacheMode`.
constexpr std::array<std::string_view, 3> cache_mode_names{"on", "readonly", "off"};

std::filesystem::path default_cache_folder() {
  if (const auto folder = environment_text("KILN_CACHE_DIR"); !folder.empty()) return folder;
  // The XDG specification says to ignore a relative path.
  if (const auto folder = environment_text("XDG_CACHE_HOME"); folder.starts_with('/')) {
    return std::filesystem::path(folder) / "kiln";
  }
  if (const auto home = environment_text("HOME"); !home.empty()) {
    return std::filesystem::path(home) / ".cache/kiln";
  }
  return {};
}

/// Takes a number that is not negative off the front of `text`.
std::optional<double> take_amount(std::string_view& text) {
  double amount = 0;
  const auto [end, error] =
      std::from_chars(text.begin(), text.end(), amount, std::chars_format::fixed);
  if (error != std::errc() || !std::isfinite(amount) || amount < 0) return std::nullopt;
  text = {end, text.end()};
  return amount;
}

CacheMode parse_cache_mode(std::string_view text) {
  if (text == "0") return CacheMode::off;
  if (text == "1") return CacheMode::on;
  const auto* name = std::ranges::find(cache_mode_names, text);
  if (name == cache_mode_names.end()) {
    throw Error(ErrorCode::invalid_argument, fmt::format("'{}' is not on, readonly or off", text));
  }
  return static_cast<CacheMode>(name - cache_mode_names.begin());
}

bool parse_cache_switch(std::string_view text) {
  if (text == "0" || text == "1") return text == "1";
  throw Error(ErrorCode::invalid_argument, fmt::format("'{}' is not 0 or 1", text));
}

std::chrono::milliseconds parse_cache_wait(std::string_view text) {
  constexpr double a_year = 365 * 24 * 3600;
  std::string_view rest = text;
  const std::optional<double> seconds = take_amount(rest);
  if (!seconds || !rest.empty()) {
    throw Error(ErrorCode::invalid_argument, fmt::format("'{}' is not a number of seconds", text));
  }
  return std::chrono::milliseconds(std::llround(std::min(*seconds, a_year) * 1000));
}

template <class Value>
void read_cache_variable(const char* name, Value (*parse)(std::string_view), Value& value) {
  const std::string_view text = environment_text(name);
  if (text.empty()) return;
  try {
    value = parse(text);
  } catch (const Error& error) {
    detail::log(LogLevel::warning, fmt::format("{} is ignored: {}", name, error.what()));
  }
}

std::shared_ptr<detail::Store> make_store(CacheOptions options) {
  // The application may change its working folder later.
  std::error_code error;
  if (auto folder = std::filesystem::absolute(options.folder, error); !error) {
    options.folder = std::move(folder);
  }
  return std::make_shared<detail::Store>(std::move(options));
}

/// Never destroyed: plugins store their data at exit.
struct StoreSlot {
  std::mutex mutex;
  std::shared_ptr<detail::Store> store;
};

}  // namespace

std::string_view to_string(CacheMode mode) { return cache_mode_names.at(static_cast<int>(mode)); }

std::uint64_t parse_byte_size(std::string_view text) {
  std::string_view rest = text;
  const std::optional<double> amount = take_amount(rest);
  std::string unit;
  for (const unsigned char letter : rest) {
    if (letter != ' ') unit += static_cast<char>(std::toupper(letter));
  }
  constexpr std::string_view prefixes = "KMGT";
  const std::size_t prefix = unit.empty() ? prefixes.npos : prefixes.find(unit[0]);
  const int power = prefix == prefixes.npos ? 0 : static_cast<int>(prefix) + 1;
  if (power > 0) unit.erase(0, unit.substr(1) == "IB" ? 2 : 1);
  const double bytes = std::ldexp(amount.value_or(0), 10 * power);
  if (!amount || !(unit.empty() || unit == "B") || bytes >= 0x1p63) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("'{}' is not a size such as 4096, 500M or 2G", text));
  }
  return static_cast<std::uint64_t>(bytes);
}

CacheOptions CacheOptions::from_environment() {
  CacheOptions options;
  options.folder = default_cache_folder();
  read_cache_variable("KILN_CACHE", parse_cache_mode, options.mode);
  read_cache_variable("KILN_CACHE_SIZE", parse_byte_size, options.max_bytes);
  read_cache_variable("KILN_CACHE_SHARED", parse_cache_switch, options.shared);
  read_cache_variable("KILN_CACHE_WAIT", parse_cache_wait, options.max_wait);
  return options;
}

CacheOptions cache_options() { return detail::current_store()->options(); }

void set_cache_options(const CacheOptions& options) {
  auto store = make_store(options);
  auto& slot = detail::immortal<StoreSlot>();
  const std::lock_guard lock(slot.mutex);
  slot.store.swap(store);
}

std::shared_ptr<detail::Store> detail::current_store() {
  auto& slot = detail::immortal<StoreSlot>();
  const std::lock_guard lock(slot.mutex);
  if (slot.store == nullptr) slot.store = make_store(CacheOptions::from_environment());
  return slot.store;
}

}  // namespace kiln
