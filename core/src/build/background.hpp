#pragma once

// Builds on other threads.
namespace kiln::detail {

/// Drops the builds that have not started and waits for the rest. Called at exit.
void stop_background_builds() noexcept;

}  // namespace kiln::detail
