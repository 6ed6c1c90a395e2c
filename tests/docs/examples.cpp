// Keeps the manual true: its code is code that the project builds, and its commands work.
#include <algorithm>
#include <cstdlib>
#include <set>
#include <sstream>

#include "test_support.hpp"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;

struct Block {
  std::string language;
  int line;
  std::vector<std::string> lines;
};

/// Empty for a build tree that has left its sources behind.
fs::path source_tree() {
  fs::path root = fs::canonical(data_path("")).parent_path().parent_path();
  if (exists(root / "docs/examples")) return root;
  skip("the source tree is not here");
  return {};
}

std::vector<fs::path> project_files(const fs::path& root) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(root)) {
    if (entry.is_regular_file()) files.push_back(entry);
  }
  for (const char* folder : {"cmake", "core", "docs", "plugins", "samples", "sdk", "tests"}) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root / folder)) {
      if (entry.is_regular_file()) files.push_back(entry);
    }
  }
  std::ranges::sort(files);
  return files;
}

std::vector<std::string> trimmed_lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);)
    lines.push_back(line.erase(0, line.find_first_not_of(" \t")));
  return lines;
}

std::vector<Block> blocks_of(const fs::path& page) {
  std::vector<Block> blocks;
  bool inside = false;
  int number = 0;
  for (const std::string& line : trimmed_lines(read_file(page))) {
    ++number;
    if (line.starts_with("```")) {
      inside = !inside;
      if (inside) blocks.push_back({line.substr(3), number});
    } else if (inside) {
      blocks.back().lines.push_back(line);
    }
  }
  return blocks;
}

/// A bash script of the lines that start with a prompt, and of their continuations.
std::string script_of(const Block& block) {
  std::string script;
  for (const std::string& line : block.lines) {
    if (script.ends_with("\\\n")) {
      script += line + '\n';
    } else if (line.starts_with("$ ")) {
      script += line.substr(2) + '\n';
    }
  }
  return script;
}

/// Runs a subcase for each Markdown file, named by its path.
void for_each_page(const fs::path& root, const std::function<void(const fs::path&)>& body) {
  for (const fs::path& file : project_files(root)) {
    if (file.extension() != ".md") continue;
    SUBCASE(file.lexically_relative(root).c_str()) { body(file); }
  }
}

std::vector<std::vector<std::string>> source_files(const fs::path& root) {
  const std::set<fs::path> extensions{".c",  ".h",    ".cpp",   ".hpp", ".cl",
                                      ".cu", ".comp", ".cmake", ".py"};
  std::vector<std::vector<std::string>> sources;
  for (const fs::path& file : project_files(root)) {
    if (extensions.contains(file.extension()) || file.filename() == "CMakeLists.txt") {
      sources.push_back(trimmed_lines(read_file(file)));
    }
  }
  return sources;
}

}  // namespace

TEST_CASE("the manual's code comes from the project's files") {
  const fs::path root = source_tree();
  if (root.empty()) return;
  static const auto sources = source_files(root);
  for_each_page(root, [](const fs::path& page) {
    const std::set<std::string> code{"c", "cpp", "cmake", "opencl", "cuda", "glsl", "python"};
    const std::set<std::string> other{"console", "sh", "text", "json"};
    for (const Block& block : blocks_of(page)) {
      INFO("the block at line ", block.line, ", marked '", block.language, "'");
      if (other.contains(block.language)) continue;
      CHECK(code.contains(block.language));
      CHECK(std::ranges::any_of(sources, [&](const auto& lines) {
        return !std::ranges::search(lines, block.lines).empty();
      }));
    }
  });
}

TEST_CASE("the manual's links lead to files") {
  const fs::path root = source_tree();
  if (root.empty()) return;
  for_each_page(root, [](const fs::path& page) {
    bool in_block = false;
    for (const std::string& line : trimmed_lines(read_file(page))) {
      in_block ^= line.starts_with("```");
      for (std::size_t at = 0; !in_block && (at = line.find("](", at)) != std::string::npos;) {
        const bool in_code = std::count(line.begin(), line.begin() + at, '`') % 2 != 0;
        at += 2;
        const std::string target = line.substr(at, line.find_first_of(")#", at) - at);
        if (in_code || target.find(':') != std::string::npos) continue;
        CHECK_MESSAGE(exists(page.parent_path() / target), target);
      }
    }
  });
}

TEST_CASE("the manual's commands work") {
  const fs::path root = source_tree();
  if (root.empty()) return;
  if (!exists(build_path("bin/kiln")) || !exists(build_path("bin/kiln-saxpy"))) {
    return skip("the kiln command or the samples are not built");
  }
  for_each_page(root, [&](const fs::path& page) {
    const TempFolder scratch;
    fs::copy(root / "docs/examples", scratch.path(), fs::copy_options::recursive);
    const char* path = std::getenv("PATH");
    const Environment environment{
        {"PATH", build_path("bin").string() + ":" + (path != nullptr ? path : "")},
        {"KILN_CACHE_DIR", (scratch / ".cache").string()}};
    for (const Block& block : blocks_of(page)) {
      if (block.language != "console") continue;
      const Outcome outcome =
          run({"bash", "-exo", "pipefail", "-c", script_of(block)}, environment, scratch.path());
      CHECK_MESSAGE(outcome.status == 0, "the block at line ", block.line, ":\n", outcome.err);
    }
  });
}

}  // namespace kiln::test
