#pragma once

#include <optional>
#include <string>
#include <string_view>

// Entries of the disk cache that are not programs. Keys may be any bytes of any length. Both
// functions are thread-safe, and a broken or disabled cache only makes them miss.
namespace kiln::detail {

enum class SideData { plugin, tuning };

std::optional<std::string> find_side_data(SideData kind, std::string_view key);

/// `label` is what `kiln cache list` shows.
void store_side_data(SideData kind, std::string_view key, std::string_view label,
                     std::string_view bytes);

}  // namespace kiln::detail
