#pragma once

#include <functional>

namespace kiln::python {

/// Has Python's main thread run `task` soon, with the GIL. Any thread may call this, under any
/// lock, since it never waits for the GIL. Does nothing once Python is ending.
void defer(std::function<void()> task);

/// Runs the waiting tasks now, on this thread, which has the GIL.
void run_deferred();

}  // namespace kiln::python
