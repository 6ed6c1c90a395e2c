#include "compiler.hpp"

#include <dirent.h>

#include <kiln/backend/declaration.hpp>
#include <kiln/opencl/embedded.hpp>

#include "binary.hpp"
#include "driver_faults/build_log.hpp"
#include "driver_faults/workarounds.hpp"
#include "reflection.hpp"

namespace kiln::opencl {
namespace {

/// `-I` options for the includes that the core could not resolve. Drivers disagree on quoting, so
/// each folder is opened and named by its descriptor.
class IncludeOptions {
 public:
  explicit IncludeOptions(const std::vector<std::string>& folders) {
    for (const std::string& folder : folders) {
      const auto& open = open_.emplace_back(::opendir(folder.c_str()), ::closedir);
      if (open) text_ += " -I /proc/self/fd/" + std::to_string(::dirfd(open.get()));
    }
  }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::vector<std::unique_ptr<DIR, int (*)(DIR*)>> open_;
  std::string text_;
};

bool mentions(const backend::Snapshot& snapshot, const char* word) {
  return snapshot.text.find(word) != std::string::npos;
}

bool may_use_sub_groups(const backend::Snapshot& snapshot) {
  return mentions(snapshot, "sub_group") || mentions(snapshot, "SUB_GROUP") ||
         mentions(snapshot, "subgroup") || !snapshot.include_folders.empty();
}

/// What the prelude needs to know of the device.
std::string prelude_macros(const PhysicalDevice& device, const backend::Snapshot& snapshot) {
  if (device.nvidia) return "#define KILN_OPENCL_NVIDIA 1\n";
  if (device.info.sub_group_size == 0 || !may_use_sub_groups(snapshot)) return {};
  std::string size =
      "#define KILN_SUB_GROUP_SIZE " + std::to_string(device.info.sub_group_size) + '\n';
  if (!device.must_ask_sub_group_size) return size;
  // A source that asks for sizes of its own, as an unseen header might, keeps them.
  if (mentions(snapshot, "reqd_sub_group_size") || !snapshot.include_folders.empty()) return {};
  return size + "#define __KILN_ASK_SUB_GROUP_SIZE 1\n";
}

/// Only a source that may use Kiln's additions pays for compiling them.
backend::Snapshot with_prelude(const PhysicalDevice& device, backend::Snapshot snapshot) {
  if (mentions(snapshot, "KILN_") || mentions(snapshot, "kiln_atomic") ||
      may_use_sub_groups(snapshot)) {
    std::string prelude = "#line 1 \"<kiln prelude>\"\n" + prelude_macros(device, snapshot);
    snapshot.text.insert(0, prelude.append(embedded_file("prelude.cl")) + '\n');
  }
  snapshot.text.insert(0, workaround::replace_wait_group_events(device, snapshot.text));
  snapshot.text.insert(0, workaround::alias_buffer_image_queries(device, snapshot.text));
  return snapshot;
}

/// The driver's options: the first that build the source are used.
std::vector<std::string> options_to_try(const PhysicalDevice& device,
                                        const backend::Snapshot& snapshot, bool argument_info) {
  std::string options;
  for (const std::string& option : snapshot.options) {
    if (option != backend::declaration_option) options += option + ' ';
  }
  if (snapshot.debug) options += workaround::debug_option(device);
  if (argument_info) options += backend::declaration_option;
  constexpr std::string_view second = "-cl-std=CL2.0";
  if (const std::size_t at = options.find(second); at != options.npos && device.skips_opencl_c_2) {
    // 3.0 is 2.0 with optional features, and most programs need few of them.
    // NVIDIA's driver does not list 2.0, but compiles it.
    const std::string third = std::string(options).replace(at, second.size(), "-cl-std=CL3.0");
    return device.nvidia ? std::vector{options, third} : std::vector{third, options};
  }
  if (options.find("-cl-std=") != std::string::npos) return {options};
  // The specification makes 1.2 the default, but some drivers take 3.0, which refuses valid 1.2.
  std::string usual = options + " -cl-std=CL1.2";
  if (workaround::hides_images_from_1_2(device) &&
      (mentions(snapshot, "_image") || !snapshot.include_folders.empty())) {
    return {options + " -cl-std=CL3.0", usual};
  }
  if (device.sub_group_standard.empty() || !may_use_sub_groups(snapshot)) return {usual};
  return {options + ' ' + device.sub_group_standard, usual};
}

/// A line for the log of a failed build in OpenCL C 2.0 or 3.0, where a driver's errors do not say
/// that it is the device which lacks something.
std::string note_on_features(const PhysicalDevice& device, const backend::Snapshot& snapshot) {
  const bool asks = std::ranges::any_of(snapshot.options, [](const std::string& option) {
    return option.find("-cl-std=CL2") != option.npos || option.find("-cl-std=CL3") != option.npos;
  });
  if (!asks || !device.skips_opencl_c_2) return {};
  std::string lacking;
  for (const std::string name : {"generic_address_space", "program_scope_global_variables",
                                 "work_group_collective_functions", "atomic_order_seq_cst",
                                 "atomic_scope_device", "read_write_images"}) {
    if (std::ranges::count(device.features, "__opencl_c_" + name) == 0)
      lacking += " __opencl_c_" + name;
  }
  return lacking.empty() ? "" : "\nnote: this device's OpenCL C lacks" + lacking;
}

struct DriverBuild {
  Unique<cl_program> program;
  std::string options;
  std::string log;
};

/// Tries `rewritten`, unless it is empty, before the source's own text. If nothing builds, throws
/// the error of that own text with the first of `choices`.
DriverBuild build_source(const Device& device, const backend::Snapshot& source,
                         const std::string& rewritten, const std::vector<std::string>& choices) {
  const IncludeOptions includes(source.include_folders);
  std::exception_ptr first_error;
  for (const std::string* version : {&rewritten, &source.text}) {
    if (version == &rewritten && rewritten.empty()) continue;
    first_error = nullptr;
    const char* text = version->c_str();
    const std::size_t length = version->size();
    for (const std::string& options : choices) {
      auto program = create("clCreateProgramWithSource", api.clCreateProgramWithSource,
                            device.context(), 1U, &text, &length);
      try {
        std::string log = build_program(device, program.get(), options + includes.text());
        return {std::move(program), options, std::move(log)};
      } catch (const Error&) {
        if (!first_error) first_error = std::current_exception();
      }
    }
  }
  std::rethrow_exception(first_error);
}

/// A wrapped context may have several devices, and the program has a binary for each.
std::string program_binary(cl_program program, cl_device_id device) {
  const auto devices = query_list<cl_device_id>(api.clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  const auto sizes =
      query_list<std::size_t>(api.clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  const std::size_t index = std::ranges::find(devices, device) - devices.begin();
  std::string binary(sizes.at(index), '\0');
  std::vector<char*> outputs(devices.size());
  outputs.at(index) = binary.data();
  check(api.clGetProgramInfo(program, CL_PROGRAM_BINARIES, outputs.size() * sizeof(char*),
                             static_cast<void*>(outputs.data()), nullptr),
        "clGetProgramInfo");
  return binary;
}

}  // namespace

std::string build_program(const Device& device, cl_program program, const std::string& options) {
  cl_device_id id = device.physical().id;
  const cl_int status = api.clBuildProgram(program, 1, &id, options.c_str(), nullptr, nullptr);
  std::string log =
      without_noise(query_text(api.clGetProgramBuildInfo, program, id, CL_PROGRAM_BUILD_LOG));
  if (status == CL_INVALID_BUILD_OPTIONS) {
    throw Error(ErrorCode::build_failed,
                "the OpenCL driver refuses the options '" + options + "'\n" + log);
  }
  if (status == CL_BUILD_PROGRAM_FAILURE && !log.empty()) throw Error(ErrorCode::build_failed, log);
  check(status, "clBuildProgram");
  return log;
}

backend::Binary compile_with_driver(const Device& device, const backend::Snapshot& snapshot) {
  const PhysicalDevice& physical = device.physical();
  backend::Snapshot source = with_prelude(physical, snapshot);
  // First, so that the driver, which has no limits, never sees what Kiln refuses.
  backend::Binary declared = read_with_clc(physical, source);
  const bool argument_info = !workaround::cannot_describe(physical, declared);
  if (!argument_info) {
    source.options.emplace_back(backend::declaration_option);
    declared = read_with_clc(physical, source);
  }

  DriverBuild built;
  try {
    built = build_source(device, source, declared.image,
                         options_to_try(physical, snapshot, argument_info));
  } catch (const Error& error) {
    throw Error(error.code(), with_users_lines(physical, error.what(), source.text) +
                                  note_on_features(physical, snapshot));
  }
  backend::Binary binary;
  binary.log = with_users_lines(physical, built.log, source.text);
  binary.kernels = reflect(physical, built.program.get(), declared.kernels, argument_info);
  const std::string code =
      binary.kernels.empty() ? "" : program_binary(built.program.get(), physical.id);
  // Before 2.0 all variables are constant, though some drivers count them.
  if (built.options.find("-cl-std=CL1.") == std::string::npos) {
    binary.variables = reflect_variables(physical, built.program.get(), declared.variables);
    if (binary.variables.empty() && workaround::hides_variables(physical, code)) {
      binary.variables = {{.bytes = 1}};
    }
    binary.log += workaround::warn_of_variables(physical, declared);
  }
  workaround::check_tables(declared.log, code);
  binary.image = StoredBinary{built.options, code}.encode();
  return binary;
}

}  // namespace kiln::opencl
