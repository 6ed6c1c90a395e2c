#include "base/pending_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace kiln::detail {

PendingFile::PendingFile(std::string temporary_path, mode_t mode)
    : path_(std::move(temporary_path)), file_(path_, O_WRONLY | O_CREAT | O_EXCL, mode) {
  if (!file_) throw_system_error(errno);
}

PendingFile::~PendingFile() {
  if (!path_.empty()) ::unlink(path_.c_str());
}

void PendingFile::move_to(const std::string& destination) {
  if (::rename(path_.c_str(), destination.c_str()) != 0) throw_system_error(errno);
  path_.clear();
}

std::filesystem::path follow_links(std::filesystem::path file) {
  constexpr int most_links = 40;
  std::error_code ignored;
  for (int links = 0; is_symlink(file, ignored); ++links) {
    if (links == most_links) throw_system_error(ELOOP);
    file = file.parent_path() / read_symlink(file);
  }
  return file;
}

void replace_file(const std::filesystem::path& file,
                  const std::function<void(const File&)>& write) {
  const std::filesystem::path target = follow_links(file);
  PendingFile pending(target.parent_path() / (".kiln-" + unique_suffix() + ".tmp"), 0666);
  const int descriptor = pending.file().descriptor();
  if (struct stat old{}; ::stat(target.c_str(), &old) == 0)
    ::fchmod(descriptor, old.st_mode & 0777);
  write(pending.file());
  if (::fsync(descriptor) != 0 && errno != EINVAL) throw_system_error(errno);
  pending.move_to(target);
}

}  // namespace kiln::detail
