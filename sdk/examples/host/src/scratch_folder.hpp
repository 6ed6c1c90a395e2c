#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <kiln/error.hpp>
#include <sstream>
#include <string>

namespace host {

/// A private folder, removed with its files on destruction.
class ScratchFolder {
 public:
  ScratchFolder() : path_(std::filesystem::temp_directory_path() / "kiln-host-XXXXXX") {
    if (::mkdtemp(path_.data()) == nullptr) fail("cannot create " + path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] std::string path(const std::string& name) const { return path_ + "/" + name; }

  /// Returns the file's path.
  [[nodiscard]] std::string write(const std::string& name, std::string_view bytes) const {
    if (!(std::ofstream(path(name)) << bytes << std::flush)) fail("cannot write " + path(name));
    return path(name);
  }

  [[nodiscard]] std::string read(const std::string& name) const {
    std::ostringstream bytes;
    bytes << std::ifstream(path(name)).rdbuf();
    return bytes.str();
  }

 private:
  static void fail(const std::string& what) {
    throw kiln::Error(kiln::ErrorCode::io, what + "; set TMPDIR to a folder with room");
  }

  std::string path_;
};

}  // namespace host
