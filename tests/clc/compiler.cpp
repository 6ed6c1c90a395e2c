#include "compiler.hpp"

namespace kiln::test {
namespace {

Flags for_ptx(Flags flags) {
  flags.insert(flags.begin(), {"--output=ptx", "--feature=sm=90", "--verify"});
  return flags;
}

std::string output_of(const std::string& source, const Flags& flags) {
  const Outcome outcome = run_clc(source, flags);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  return outcome.out;
}

}  // namespace

Outcome run_clc(const std::string& source, const Flags& flags) {
  const TempFolder folder;
  write_file(folder / "k.cl", source);
  Flags command{"kiln-clc", "k.cl"};
  command.insert(command.end(), flags.begin(), flags.end());
  return run(command, {}, folder.path());
}

backend::Binary build_with_clc(const std::string& source, const Flags& flags) {
  return backend::decode_binary(output_of(source, flags));
}

std::string ptx_of(const std::string& source, Flags flags) {
  return build_with_clc(source, for_ptx(std::move(flags))).image;
}

std::string ir_after(const std::string& pass, const std::string& source, Flags flags) {
  flags.push_back("--stop-after=" + pass);
  return output_of(source, for_ptx(std::move(flags)));
}

std::string build_error(const std::string& source, Flags flags) {
  const Outcome outcome = run_clc(source, for_ptx(std::move(flags)));
  CHECK(outcome.status == 1);
  CHECK(outcome.out.empty());
  return outcome.err;
}

}  // namespace kiln::test
