#include "command.hpp"

namespace kiln::test {

TEST_CASE("cache lists, verifies, prunes and clears only its own files") {
  const Workspace space;
  CHECK(space.json("cache stats")["entries"] == 0);
  space.json("build tunable.cl -D STEP=1");
  space.json("build tunable.cl -D STEP=2");
  write_file(space / "cache/notes.txt", "mine");

  const auto stats = space.json("cache stats");
  CHECK(stats["programs"] == 2);
  CHECK(stats["bytes"] > 0);
  const auto entries = space.json("cache list")["entries"];
  REQUIRE(entries.size() == stats["entries"]);
  CHECK(space.json("cache verify")["damaged"].empty());

  std::filesystem::resize_file(entries[0]["file"].get<std::string>(), 20);
  CHECK(space.json("cache verify", 1)["damaged"].size() == 1);
  space.json("cache verify --remove");
  CHECK(space.json("cache prune")["entries"] == entries.size() - 1);
  CHECK(space.json("cache prune --max-size 1")["entries"] == 0);

  space.json("build tunable.cl -D STEP=1");
  CHECK(space.json("cache clear")["removed_entries"] >= 1);
  CHECK(space.json("cache stats")["entries"] == 0);
  CHECK(read_file(space / "cache/notes.txt") == "mine");
}

}  // namespace kiln::test
