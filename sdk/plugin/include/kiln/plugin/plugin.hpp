#pragma once

// All that a plugin written in C++ needs.
#include <kiln/backend/interfaces.hpp>
#include <kiln/plugin/default_cache.hpp>
#include <kiln/plugin/glue.hpp>
#include <kiln/plugin/host.hpp>

/// Exports a default-constructible subclass of `kiln::backend::Backend` through the plugin ABI.
/// Use it once, outside any namespace.
#define KILN_EXPORT_PLUGIN(BackendClass)                                                   \
  extern "C" const kiln_abi_plugin* kiln_plugin_entry(void) {                              \
    static const kiln_abi_plugin table = kiln::plugin::detail::make_table<BackendClass>(); \
    return &table;                                                                         \
  }
