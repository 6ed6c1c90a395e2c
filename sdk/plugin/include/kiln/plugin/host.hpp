#pragma once

#include <kiln/backend/abi.h>

#include <kiln/backend/convert.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The core's services. They are thread-safe, and work from the backend's constructor on.
namespace kiln::plugin {

namespace detail {
/// Hidden, so that each plugin has its own, whatever its compiler's flags.
[[gnu::visibility("hidden")]] inline const kiln_abi_host* host = nullptr;
}  // namespace detail

inline void log_error(std::string_view message) noexcept {
  detail::host->log(KILN_ABI_LOG_ERROR, backend::to_abi(message));
}
inline void log_warning(std::string_view message) noexcept {
  detail::host->log(KILN_ABI_LOG_WARNING, backend::to_abi(message));
}
inline void log_debug(std::string_view message) noexcept {
  detail::host->log(KILN_ABI_LOG_DEBUG, backend::to_abi(message));
}

/// What `store_put` stored under `key`, unless it is absent or damaged. Keys are shared by all
/// plugins, so start yours with the backend's name.
inline std::optional<std::string> store_find(std::string_view key) {
  std::string bytes;
  const kiln_abi_text_sink sink = backend::sink_into(bytes);
  if (detail::host->store_find(backend::to_abi(key), &sink) != KILN_ABI_OK) return std::nullopt;
  return bytes;
}

/// Stores data that exists only after a build, such as pipelines. A failure is logged.
inline void store_put(std::string_view key, std::string_view bytes) noexcept {
  detail::host->store_put(backend::to_abi(key), backend::to_abi(bytes));
}

/// Runs `kiln-clc`; kiln/backend/opencl_c.hpp describes `output`, `features` and each `version`.
/// Throws `ErrorCode::build_failed` with the log, `ErrorCode::unavailable` if it is not installed,
/// or `ErrorCode::unsupported` if it does not understand the request.
inline backend::Binary compile_opencl_c(const backend::Snapshot& snapshot, std::string_view output,
                                        const std::vector<std::string>& features,
                                        std::uint32_t version = 1) {
  // The first kiln-clc knows only bare names, and so serves version 1 and refuses the rest.
  const std::string wanted =
      std::string(output) + (version == 1 ? "" : "@" + std::to_string(version));
  backend::Binary binary;
  const kiln_abi_binary_sink sink = backend::sink_into(binary);
  const kiln_abi_status status = backend::with_abi(snapshot, [&](const kiln_abi_snapshot* abi) {
    return detail::host->compile_opencl_c(abi, backend::to_abi(wanted),
                                          backend::TextList(features).get(), &sink);
  });
  if (status == KILN_ABI_OK) return binary;
  std::string message;
  const kiln_abi_text_sink message_sink = backend::sink_into(message);
  detail::host->get_error(&message_sink);
  throw backend::error_from_abi(status, message);
}

}  // namespace kiln::plugin
