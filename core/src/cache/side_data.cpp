#include "cache/side_data.hpp"

#include "cache/store.hpp"

namespace kiln::detail {
namespace {

EntryId side_data_id(SideData kind, std::string_view key) {
  return {kind == SideData::tuning ? EntryKind::tuning : EntryKind::plugin_data, Digest::of(key)};
}

}  // namespace

std::optional<std::string> find_side_data(SideData kind, std::string_view key) {
  Store::Lookup found = current_store()->find(side_data_id(kind, key));
  if (!found.entry) return std::nullopt;
  return std::move(found.entry->payload);
}

void store_side_data(SideData kind, std::string_view key, std::string_view label,
                     std::string_view bytes) {
  current_store()->put(side_data_id(kind, key),
                       {.name = std::string(label), .payload = std::string(bytes)});
}

}  // namespace kiln::detail
