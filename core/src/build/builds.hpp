#pragma once

#include <kiln/fwd.hpp>
#include <memory>
#include <string>

// What the rest of the core needs of the build steps.
namespace kiln::detail {

/// The programs loaded on one device.
class ProgramCache;

std::shared_ptr<ProgramCache> make_program_cache();

/// A digest of all that `source` would give the compiler, wherever its files lie.
std::string source_digest(const Source& source);

/// Drops the builds that have not started and waits for the rest. Called at exit.
void stop_background_builds() noexcept;

}  // namespace kiln::detail
