#include "loader/host_services.hpp"

#include <pthread.h>

#include <kiln/backend/convert.hpp>
#include <utility>

#include "base/log.hpp"
#include "loader/clc.hpp"
#include "store/store.hpp"

namespace kiln::detail {
namespace {

using backend::from_abi;

// Not a `thread_local` string: that would be destroyed before static destructors, which may fail.
std::string& thread_error() {
  static const pthread_key_t key = [] {
    pthread_key_t made = 0;
    ::pthread_key_create(&made, [](void* text) { delete static_cast<std::string*>(text); });
    return made;
  }();
  if (::pthread_getspecific(key) == nullptr) ::pthread_setspecific(key, new std::string);
  return *static_cast<std::string*>(::pthread_getspecific(key));
}

void service_set_error(kiln_abi_text message) noexcept { thread_error() = from_abi(message); }

void service_get_error(const kiln_abi_text_sink* message) noexcept {
  backend::write_to(message, thread_error());
}

void service_log(std::uint32_t level, kiln_abi_text message) noexcept {
  log(static_cast<LogLevel>(std::min<std::uint32_t>(level, KILN_ABI_LOG_DEBUG)), from_abi(message));
}

kiln_abi_status service_store_find(kiln_abi_text key, const kiln_abi_text_sink* bytes) noexcept {
  return backend::catch_into(service_set_error, [&] {
    const std::optional<std::string> found = find_payload(EntryKind::plugin_data, from_abi(key));
    if (found) backend::write_to(bytes, *found);
    return found ? KILN_ABI_OK : KILN_ABI_NOT_FOUND;
  });
}

void service_store_put(kiln_abi_text key, kiln_abi_text bytes) noexcept {
  try {
    store_payload(EntryKind::plugin_data, from_abi(key), "backend data", from_abi(bytes));
  } catch (const std::exception& error) {
    log(LogLevel::warning, error.what());
  }
}

kiln_abi_status service_compile(const kiln_abi_snapshot* snapshot, kiln_abi_text output,
                                kiln_abi_text_list features,
                                const kiln_abi_binary_sink* binary) noexcept {
  return backend::catch_into(service_set_error, [&] {
    backend::write_to(binary, run_clc(from_abi(*snapshot), from_abi(output), from_abi(features)));
  });
}

}  // namespace

const kiln_abi_host& host_services() {
  static constexpr kiln_abi_host table{.size = sizeof(kiln_abi_host),
                                       .abi_major = KILN_ABI_MAJOR,
                                       .abi_minor = KILN_ABI_MINOR,
                                       .set_error = service_set_error,
                                       .get_error = service_get_error,
                                       .log = service_log,
                                       .store_find = service_store_find,
                                       .store_put = service_store_put,
                                       .compile_opencl_c = service_compile};
  return table;
}

std::string take_plugin_error() { return std::exchange(thread_error(), {}); }

}  // namespace kiln::detail
