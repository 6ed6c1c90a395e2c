#include <csignal>

#include "command.hpp"

namespace kiln::test {
namespace {

bool has_opencl_driver() {
  if (std::filesystem::exists(build_path("lib/libkiln-icd.so"))) return true;
  skip("the OpenCL driver is not built");
  return false;
}

/// With none of the variables that it sets.
Outcome kiln_exec(std::vector<std::string> words, Environment environment = {}) {
  words.insert(words.begin(), {"kiln", "exec"});
  for (const char* name : {"KILN_DEVICE", "KILN_CHECK", "KILN_ICD_AS_GPU"}) {
    environment.try_emplace(name);
  }
  return run(words, environment);
}

}  // namespace

TEST_CASE("exec passes on its command's words as they are") {
  if (!has_opencl_driver()) return;
  const std::vector<std::string> words{"",       "a b",    "$HOME;*", "[a,b]",   "{}",       "--",
                                       "--json", "--help", "++",      "--check", "--device", "run"};
  std::string expected;
  for (const std::string& word : words) expected += "<" + word + ">";

  for (std::vector<std::string> line : {std::vector<std::string>{"--", "printf", "<%s>"},
                                        std::vector<std::string>{"--as-gpu", "printf", "<%s>"}}) {
    line.insert(line.end(), words.begin(), words.end());
    const Outcome outcome = kiln_exec(line);
    CHECK(outcome.out == expected);
    CHECK(outcome.err.empty());
  }
}

TEST_CASE("exec ends as its command does") {
  if (!has_opencl_driver()) return;
  CHECK(kiln_exec({"--", "true"}).status == 0);
  CHECK(kiln_exec({"--", "sh", "-c", "exit 42"}).status == 42);
  CHECK(kiln_exec({"--", "sh", "-c", "kill -TERM $$"}).status == 128 + SIGTERM);
  // No process stands between, so a signal for `kiln` is one for the command.
  CHECK(kiln_exec({"--", "sh", "-c", "echo $PPID"}).out == run({"sh", "-c", "echo $PPID"}).out);
}

TEST_CASE("exec gives its flags to the driver, and only those that are set") {
  if (!has_opencl_driver()) return;
  CHECK(kiln_exec({"--", "printenv", "KILN_CHECK", "KILN_ICD_AS_GPU", "KILN_DEVICE"}).out.empty());
  CHECK(kiln_exec({"--check", "--", "printenv", "KILN_CHECK", "KILN_ICD_AS_GPU"}).out == "1\n");
  CHECK(kiln_exec({"--as-gpu", "--", "printenv", "KILN_ICD_AS_GPU", "KILN_CHECK"}).out == "1\n");
  if (const std::optional<Device> device = device_on("spirv")) {
    const std::string& selector = device->info().selector;
    CHECK(kiln_exec({"--device", selector, "printenv", "KILN_DEVICE"}, {{"KILN_DEVICE", "other"}})
              .out == selector + "\n");
  }
}

TEST_CASE("under exec, a loader finds Kiln and no other platform") {
  if (!has_opencl_driver() || !device_on("spirv")) return;
  if (kiln_exec({"--", "clinfo", "--version"}).status == 127)
    return skip("clinfo is not installed");
  const Environment others{{"OCL_ICD_VENDORS", "/etc/OpenCL/vendors"},
                           {"OCL_ICD_FILENAMES", "libpocl.so.2"}};
  const std::string listed = kiln_exec({"--", "clinfo", "--list"}, others).out;
  CHECK_CONTAINS(listed, "Platform #0: Kiln");
  CHECK(listed.find("Platform #1") == std::string::npos);
  // What Khronos's loader reads.
  CHECK(kiln_exec({"--", "printenv", "OCL_ICD_FILENAMES"}, others).out ==
        canonical(build_path("lib/libkiln-icd.so")).string() + "\n");
  const Outcome types = kiln_exec({"--device", "spirv,spirv", "--as-gpu", "--", "clinfo", "--prop",
                                   "CL_DEVICE_TYPE", "-d", "0:1"});
  CHECK_CONTAINS(types.out, "CL_DEVICE_TYPE_GPU");
}

TEST_CASE("under exec, a program opens the chosen device once") {
  if (!device_on("spirv")) return;
  const std::filesystem::path program = build_path("bin/overrun-example");
  if (!exists(program)) return skip("overrun-example is not built");
  const std::string log =
      kiln_exec({"--device", "spirv", "--check", "env", "KILN_LOG=info", program.string()}).err;
  CHECK_CONTAINS(log, "opened spirv");
  CHECK(log.find("opened spirv") == log.rfind("opened spirv"));
}

TEST_CASE("under exec --check, a fault is printed though the program ignores every error") {
  if (!device_on("spirv")) return;
  const std::filesystem::path program = build_path("bin/overrun-example");
  if (!exists(program)) return skip("overrun-example is not built");
  const Outcome outcome =
      kiln_exec({"--check", "--device", "spirv", "--", program}, {{"KILN_LOG", std::nullopt}});
  CHECK(outcome.out == "done\n");
  CHECK_CONTAINS(outcome.err, "element 100 of 'x'");
}

TEST_CASE("exec says why it runs nothing") {
  if (!has_opencl_driver()) return;
  const TempFolder folder;
  write_file(folder / "text", "no program");
  const auto refuses = [](const std::vector<std::string>& words, int status, const char* cause) {
    const Outcome outcome = kiln_exec(words);
    CHECK(outcome.status == status);
    CHECK_CONTAINS(outcome.err, cause);
    CHECK(outcome.out.find("has run") == std::string::npos);
  };
  refuses({}, 2, "name a command");
  refuses({"--check", "--"}, 2, "name a command");
  refuses({"--chekc", "--", "echo", "has run"}, 2, "--chekc");
  refuses({"--json", "--", "echo", "has run"}, 2, "--json");
  refuses({"--device", "opencl:0", "--", "echo", "has run"}, 2, "another OpenCL driver");
  refuses({"--device", "cudo", "--", "echo", "has run"}, 1, "cudo");
  refuses({"--", folder / "absent"}, 127, "absent': No such file");
  refuses({"--", folder / "text"}, 126, "text': Permission denied");
}

}  // namespace kiln::test
