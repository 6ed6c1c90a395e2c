#include "tuner/trial.hpp"

#include <algorithm>

#include "base/handle_internals.hpp"
#include "base/log.hpp"
#include "device/memory/image.hpp"
#include "device/recording/recording.hpp"

namespace kiln::detail {
namespace {

/// Those that the backend reaches.
std::vector<RawBuffer> variables_of(const Program& program) {
  std::vector<RawBuffer> variables;
  try {
    for (const std::string& name : program.variable_names()) {
      variables.push_back(program.variable(name).as<std::byte>());
    }
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unsupported) throw;
  }
  return variables;
}

/// A copy of every buffer, image and variable that a recording uses, put back on destruction.
class SavedBuffers {
 public:
  SavedBuffers(const Program& program, const Recording& work) : queue_(program.device().queue()) {
    queue_.device().finish();
    const RecordingState& recorded = *HandleInternals::state(work);
    for (const auto& [memory, uses] : recorded.memories()) {
      if (memory->image() != nullptr) continue;
      save({HandleInternals::make_buffer(memory, memory->bytes(), {})});
    }
    for (const auto& [image, uses] : recorded.images()) {
      if (!image->on_buffer()) save({.image = HandleInternals::make<Image>(image)});
    }
    for (const RawBuffer& variable : variables_of(program)) save({variable});
  }
  SavedBuffers(const SavedBuffers&) = delete;
  SavedBuffers& operator=(const SavedBuffers&) = delete;

  ~SavedBuffers() {
    try {
      restore();
      queue_.finish();
    } catch (const Error& error) {
      log(LogLevel::warning, std::string("while putting back tuned buffers: ") + error.what());
    }
  }

  /// Enqueues the copies.
  void restore() const {
    for (const Saved& saved : saved_) {
      if (!saved.image) {
        queue_.copy(saved.on_device, saved.buffer);
        queue_.write_bytes_async(saved.buffer, saved.on_host);
      } else if (saved.on_host.empty()) {
        queue_.copy_to_image(saved.on_device, saved.image);
      } else {
        queue_.write_image_async(saved.image, saved.on_host);
      }
    }
  }

 private:
  struct Saved {
    RawBuffer buffer;  ///< One of these two is empty, and one of the next two.
    Image image;
    RawBuffer on_device;
    std::vector<std::byte> on_host;
  };

  void save(Saved saved) {
    const auto& [buffer, image, on_device, on_host] = saved;
    try {
      saved.on_device =
          queue_.device().allocate_bytes(image ? image.size_bytes() : buffer.size_bytes());
      image ? image.copy_to(on_device) : buffer.copy_to(on_device);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory) throw;
      saved.on_device = {};
      saved.on_host = image ? image.read<std::byte>() : buffer.as<std::byte>().read();
    }
    saved_.push_back(std::move(saved));
  }

  Queue queue_;
  std::vector<Saved> saved_;
};

/// Each run starts from the original data: a kernel that appends or sorts in place would otherwise
/// do other work, or run out of bounds.
Seconds median_time(const Queue& queue, const Recording& work, const SavedBuffers& saved,
                    std::optional<Seconds> to_beat) {
  constexpr std::size_t most_runs = 15;
  constexpr Seconds enough{0.1};
  std::vector<Seconds> times;
  Seconds total{};
  while (times.size() < most_runs && (times.size() < 3 || total < enough)) {
    saved.restore();
    total += times.emplace_back(queue.time([&] { queue.replay(work); }));
    if (to_beat && times.size() >= 2 && std::ranges::min(times) > 2 * *to_beat) break;
  }
  std::ranges::sort(times);
  return times[(times.size() - 1) / 2];
}

}  // namespace

Trial run_trial(const TuningProblem& problem, const Program& program, const Candidate& candidate,
                std::optional<Seconds> to_beat) {
  const Device device = program.device();
  const Queue queue = device.queue();
  const Recording work =
      device.record([&](const Queue& recorder) { problem.launch(recorder, program, candidate); });
  const SavedBuffers saved(program, work);
  queue.replay(work);
  queue.finish();
  if (problem.check && !problem.check(candidate)) return {candidate, {}, "wrong results"};
  return {candidate, median_time(queue, work, saved, to_beat)};
}

}  // namespace kiln::detail
