#include <fmt/format.h>

#include <kiln/kiln.hpp>

#include "commands.hpp"

namespace kiln::cli {
namespace {

Json device_json(const DeviceInfo& info) {
  return Json::object({{"selector", info.selector},
                       {"backend", info.backend},
                       {"name", info.name},
                       {"type", to_string(info.type)},
                       {"driver", info.driver},
                       {"uuid", info.uuid},
                       {"target", info.target},
                       {"languages", info.languages},
                       {"compute_units", info.compute_units},
                       {"sub_group_size", info.sub_group_size},
                       {"max_group_size", info.max_group_size},
                       {"view_alignment", info.view_alignment},
                       {"fp64", info.fp64},
                       {"int64_atomics", info.int64_atomics},
                       {"memory", info.memory},
                       {"max_allocation", info.max_allocation},
                       {"local_memory", info.local_memory}});
}

void report_devices(const std::vector<DeviceInfo>& devices, Context& context) {
  Json list = Json::array();
  std::vector<std::vector<std::string>> rows{
      {"SELECTOR", "TYPE", "MEMORY", "LANGUAGES", "NAME", "DRIVER"}};
  for (const DeviceInfo& info : devices) {
    list.push(device_json(info));
    std::string languages;
    for (const std::string& name : info.languages)
      languages += (languages.empty() ? "" : " ") + name;
    rows.push_back({info.selector, std::string(to_string(info.type)),
                    support::format_bytes(info.memory), languages, info.name, info.driver});
  }
  context.report.set("devices", std::move(list));
  context.say(devices.empty() ? "There is no device." : support::format_table(rows));
}

void report_unavailable(const std::vector<UnavailableBackend>& backends, Context& context) {
  Json list = Json::array();
  for (const auto& [backend, reason] : backends) {
    list.push(Json::object({{"backend", backend}, {"reason", reason}}));
    context.say(fmt::format("{} is unavailable: {}", backend, reason));
  }
  context.report.set("unavailable", std::move(list));
}

void report_chosen(Context& context) {
  try {
    const std::string chosen = context.open_device().info().selector;
    context.report.set("chosen", chosen);
    context.say(fmt::format("'{}' selects {}", context.selector, chosen));
  } catch (const Error& error) {
    // This command is where people look when $KILN_DEVICE does not work, so that is no failure.
    if (context.selector_given) throw;
    context.report.set("chosen", {});
    context.say(fmt::format("KILN_DEVICE={} selects nothing: {}", context.selector, error.what()));
  }
}

}  // namespace

void add_devices_command(Command& kiln) {
  kiln.subcommand("devices", "List the devices, best first, and say why a backend is missing")
      .action([](Context& context) {
        const DeviceList list = list_devices();
        report_devices(list.devices, context);
        report_unavailable(list.unavailable, context);
        if (!context.selector.empty()) report_chosen(context);
      });
}

}  // namespace kiln::cli
