#pragma once

#include <kiln/buffer.hpp>
#include <string_view>

#include "base/handle_internals.hpp"
#include "device/queue/staging.hpp"
#include "device/recording/recording.hpp"

// What the queue's commands have in common: each goes to the device or into a recording.
namespace kiln::detail {

/// Readies memory for a command on `queue`. `action` completes "cannot ...": `fill an image`.
void claim_memory(QueueState& queue, const std::shared_ptr<Memory>& memory,
                  std::string_view action);

/// The default queue of the memory's device, once no other queue has work on it.
Queue sole_queue_of(Memory& memory);

/// Has `enqueue` give that queue its commands, and waits for them.
template <class Enqueue>
void block_on(Memory& memory, const Enqueue& enqueue) {
  const Queue queue = sole_queue_of(memory);
  const BlockingTransfers blocking;
  enqueue(queue);
  HandleInternals::state(queue)->settle();
}

/// `name` is a literal, which a recording keeps.
template <class Command>
void enqueue_command(QueueState& queue, std::string_view name, const Command& command) {
  const CommandLabel label{"copy", name, "bytes", command.bytes};
  if (RecordingState* recording = queue.recording()) return recording->add(label, command);
  queue.submit(label, [&](kiln_abi_queue* handle) {
    return issue(queue.device().table(), handle, command);
  });
}

/// Throws unless a copy between the two would need no conversion.
void check_same_numbers(const RawBuffer& from, const RawBuffer& to);

}  // namespace kiln::detail
