#pragma once

#include <string>
#include <string_view>

namespace kiln::plugin {

/// The 16 bytes at `uuid` in the form of `DeviceInfo::uuid`: 32 lower-case hexadecimal digits.
inline std::string uuid_text(const void* uuid) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : std::string_view(static_cast<const char*>(uuid), 16)) {
    text += {digits[byte / 16], digits[byte % 16]};
  }
  return text;
}

}  // namespace kiln::plugin
