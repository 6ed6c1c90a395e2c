#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

// Whole files. Failures throw `kiln::Error`, naming the file and the system's reason.
namespace kiln::support {

/// Reads pipes too.
std::string read_file(const std::filesystem::path& file);

/// Replaces `file` in one step, so that a failure or a kill leaves what was there. Follows a
/// symbolic link, keeps the old file's permissions, and writes straight to a device or pipe.
void write_file(const std::filesystem::path& file, std::string_view bytes);

using ByteSink = std::function<void(std::string_view)>;
/// Like `write_file`, for contents that come in parts. If `produce` throws, the old file stays.
void stream_file(const std::filesystem::path& file,
                 const std::function<void(const ByteSink&)>& produce);

/// Throws now if `write_file` could not create `file`. Call it before long work.
void check_writable(const std::filesystem::path& file);

}  // namespace kiln::support
