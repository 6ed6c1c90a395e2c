// Files that each released format version wrote. They are never made again.
#include "sandbox.hpp"

namespace kiln::test {
namespace {

/// `answer_source(42).define("N", 1)` was built into this cache on the mock.
void copy_version_1_cache() {
  fs::copy(data_path("cache/entries-v1"), Sandbox::cache(), fs::copy_options::recursive);
  fs::permissions(Sandbox::cache(), fs::perms::owner_all);
  for (const auto& item : fs::recursive_directory_iterator(Sandbox::cache())) {
    fs::permissions(item, fs::perms::owner_all);
  }
}

}  // namespace

TEST_CASE("version 1 of a cache entry is read") {
  const Sandbox box;
  copy_version_1_cache();
  const CacheEntry old = list_cache().at(0);
  CHECK(old.damage == "");
  CHECK(old.name == "answer");
  CHECK(old.target == "mock:v1");
  std::string body = read_file(old.file).substr(envelope_bytes);
  fs::remove(old.file);

  const Source source = answer_source(7).define("N", 2);
  CHECK_CONTAINS(explanation_of(mock_device().build(source)), "define 'N' changed from '1' to '2'");

  // A key covers the plugin's own file, so the old entry can only be loaded under a new one.
  const fs::path file = only_program_file();
  constexpr std::size_t kind_and_key_bytes = 32;
  body.replace(0, kind_and_key_bytes, read_file(file), envelope_bytes, kind_and_key_bytes);
  write_file(file, sealed("KILNENTR", 1, body));
  CHECK(answer_of(build_afresh(mock_device(), source)) == 42);
}

TEST_CASE("version 1 of a bundle is read") {
  const Sandbox box;
  const Bundle bundle = Bundle::load(data_path("cache/bundle-v1.kiln"));
  for_each_backend([&](const Device& device) {
    const Program program = bundle.build(device, answer_source(42).define("N", 1));
    CHECK(program.origin() == (device == mock_device() ? Origin::bundle : Origin::compiled));
    CHECK(answer_of(program) == 42);
  });
}

}  // namespace kiln::test
