#include "compiler.hpp"

#include <kiln/plugin/source.hpp>

#include <dirent.h>

#include <future>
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

/// Only a source that may use Kiln's additions pays for compiling them.
backend::Snapshot with_prelude(const PhysicalDevice& device, backend::Snapshot snapshot) {
  const auto mentions = [&](const char* word) {
    return snapshot.text.find(word) != std::string::npos;
  };
  if (mentions("KILN_") || mentions("kiln_atomic") || mentions("sub_group") ||
      mentions("subgroup") || !snapshot.include_folders.empty()) {
    std::string prelude = "#line 1 \"<kiln prelude>\"\n";
    if (device.nvidia) prelude += "#define KILN_OPENCL_NVIDIA 1\n";
    snapshot.text.insert(0, prelude.append(embedded_file("prelude.cl")) + '\n');
  }
  snapshot.text.insert(0, workaround::replace_wait_group_events(device, snapshot.text));
  return snapshot;
}

std::string driver_options(const PhysicalDevice& device, const backend::Snapshot& snapshot) {
  std::string options;
  for (const std::string& option : snapshot.options) options += option + ' ';
  // The specification makes 1.2 the default, but some drivers take 3.0, which refuses valid 1.2.
  if (options.find("-cl-std=") == std::string::npos) options += "-cl-std=CL1.2 ";
  if (snapshot.debug) options += device.nvidia ? "-nv-line-info " : "-g ";
  return options + "-cl-kernel-arg-info";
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
  plugin::check_no_name_expressions(snapshot);
  const PhysicalDevice& physical = device.physical();
  const backend::Snapshot source = with_prelude(physical, snapshot);
  auto declared =
      std::async(std::launch::async, declared_kernels, std::cref(physical), std::cref(source));

  const char* text = source.text.c_str();
  const std::size_t length = source.text.size();
  const auto program = create("clCreateProgramWithSource", api.clCreateProgramWithSource,
                              device.context(), 1U, &text, &length);
  const std::string options = driver_options(physical, source);
  backend::Binary binary;
  try {
    const IncludeOptions includes(source.include_folders);
    binary.log = with_users_lines(build_program(device, program.get(), options + includes.text()),
                                  source.text);
  } catch (const Error& error) {
    declared.get();  // What Kiln refuses on every backend is reported in the same words on each.
    throw Error(error.code(), with_users_lines(error.what(), source.text));
  }
  binary.kernels = reflect(physical, program.get(), declared.get());
  binary.image =
      StoredBinary{options,
                   binary.kernels.empty() ? "" : program_binary(program.get(), physical.id)}
          .encode();
  return binary;
}

}  // namespace kiln::opencl
