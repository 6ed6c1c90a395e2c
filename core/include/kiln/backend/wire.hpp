#pragma once

#include <kiln/error.hpp>

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

// The two field encodings of every Kiln file format: a number is 8 bytes, little-endian, and a
// byte string is its length as a number, then its bytes.
namespace kiln::backend {

static_assert(std::endian::native == std::endian::little);

class WireWriter {
 public:
  WireWriter& number(std::uint64_t value) {
    out_.append(reinterpret_cast<const char*>(&value), sizeof value);
    return *this;
  }
  WireWriter& bytes(std::string_view value) {
    number(value.size());
    out_.append(value);
    return *this;
  }
  /// Their count, then each.
  WireWriter& strings(const std::vector<std::string>& values) {
    number(values.size());
    for (const std::string& value : values) bytes(value);
    return *this;
  }
  [[nodiscard]] std::string take() { return std::move(out_); }

 private:
  std::string out_;
};

/// Reads fields from borrowed bytes. Throws `ErrorCode::bad_format` rather than pass their end.
class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : rest_(bytes) {}

  std::uint64_t number(std::uint64_t most = UINT64_MAX) {
    std::uint64_t value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    if (value > most) throw Error(ErrorCode::bad_format, "a stored number is out of range");
    return value;
  }
  /// The length of a list, refused if the remaining bytes could not hold that many fields.
  std::uint64_t count() { return number(rest_.size() / sizeof(std::uint64_t)); }
  std::string_view bytes() { return take(number()); }
  std::vector<std::string> strings() {
    std::vector<std::string> values;
    for (std::uint64_t left = count(); left > 0; --left) values.emplace_back(bytes());
    return values;
  }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }

 private:
  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) throw Error(ErrorCode::bad_format, "stored data ends too early");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace kiln::backend
