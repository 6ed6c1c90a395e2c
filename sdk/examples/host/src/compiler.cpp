#include "compiler.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <cstring>
#include <host/embedded.hpp>
#include <kiln/backend/convert.hpp>

#include "program.hpp"
#include "scratch_folder.hpp"

namespace host {
namespace {

/// Runs the compiler with no shell, so that no option can become a command.
bool run_compiler(std::vector<std::string> command, const std::string& log) {
  std::vector<char*> words(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) words[i] = command[i].data();
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT,
                                     0600);
  pid_t child = 0;
  const int failure = ::posix_spawn(&child, words[0], &actions, nullptr, words.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw kiln::Error(kiln::ErrorCode::unavailable, "cannot run " + command[0] + ": " +
                                                        std::strerror(failure) +
                                                        "; name a C++20 compiler in KILN_HOST_CXX");
  }
  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

kiln::Type type_of(const ParameterRow& row) {
  using enum kiln::Scalar;
  if (row.format <= ParameterRow::structure || row.size > 8) return kiln::Type::structure(row.size);
  constexpr kiln::Scalar by_format_and_size[3][4] = {
      {i8, i16, i32, i64}, {u8, u16, u32, u64}, {none, f16, f32, f64}};
  return kiln::Type::of(
      by_format_and_size[row.format - ParameterRow::signed_integer][std::countr_zero(row.size)]);
}

kiln::backend::KernelInfo describe(const KernelRow& row) {
  kiln::backend::KernelInfo info{.name = row.name, .symbol = row.name};
  const std::vector<std::string> declarations = kiln::backend::split(row.declarations, ',');
  for (std::size_t i = 0; i < row.parameter_count; ++i) {
    const bool is_pointer = row.parameters[i].is_pointer;
    kiln::Parameter& parameter = info.parameters.emplace_back();
    parameter.kind = is_pointer ? kiln::ParameterKind::buffer : kiln::ParameterKind::value;
    parameter.type = type_of(row.parameters[i]);
    parameter.type_name = parameter.type.name() + (is_pointer ? "*" : "");
    if (declarations.size() ==
        row.parameter_count) {  // Or else a template's commas hide the names.
      parameter.name = declarations[i].substr(declarations[i].find_last_of(" *") + 1);
    }
  }
  return info;
}

}  // namespace

std::string compiler_path() {
  const char* chosen = std::getenv("KILN_HOST_CXX");
  std::string name = chosen != nullptr ? chosen : "c++";
  const char* folders = std::getenv("PATH");
  if (name.find('/') != std::string::npos || folders == nullptr) return name;
  for (const std::filesystem::path folder : kiln::backend::split(folders, ':')) {
    if (::access((folder / name).c_str(), X_OK) == 0) return folder / name;
  }
  return name;
}

kiln::backend::Binary compile(const kiln::backend::Snapshot& snapshot) {
  const ScratchFolder folder;
  std::string text = "#line 1 \"<prelude>\"\n";
  text.append(embedded_file("kernel_table.hpp")).append(embedded_file("prelude.hpp"));
  std::vector<std::string> command{compiler_path(),
                                   "-std=c++20",
                                   "-O2",
                                   "-shared",
                                   "-fPIC",
                                   "-fno-exceptions",
                                   "-fvisibility=hidden",
                                   "-o",
                                   folder.path("program.so"),
                                   folder.write("program.cpp", text + snapshot.text)};
  command.insert(command.end(), snapshot.options.begin(), snapshot.options.end());
  for (const std::string& include : snapshot.include_folders) command.push_back("-I" + include);
  if (snapshot.debug) command.emplace_back("-g");
  if (!run_compiler(command, folder.path("log"))) {
    throw kiln::Error(kiln::ErrorCode::build_failed, folder.read("log"));
  }

  kiln::backend::Binary binary{.image = folder.read("program.so"), .log = folder.read("log")};
  const Program program(binary.image);
  for (const KernelRow* row = program.first_kernel(); row != nullptr; row = row->next) {
    binary.kernels.push_back(describe(*row));
  }
  return binary;
}

}  // namespace host
