// kiln-bench python: a launch from Python, and a warm process's time to its first result, beside
// the raw API and CuPy. Each sample of Python is a new process, which runs probe.py.
#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <kiln/bench/launch/embedded.hpp>

#include "launch/launch.hpp"
#include "startup/startup.hpp"

namespace kiln::bench::python {
namespace {

std::string interpreter() {
  const char* named = std::getenv("KILN_BENCH_PYTHON");
  return named != nullptr ? named : KILN_BUILT_FOR;
}

/// Runs probe.py for the kernel `tick`, with both libraries' caches in one folder.
class Probe {
 public:
  explicit Probe(const DeviceInfo& info)
      : selector_(info.selector), file_(info.backend == "cuda" ? "tick.cu" : "tick.cl") {}

  [[nodiscard]] Source source() const {
    return Source::string(launch::embedded_file(file_), file_);
  }

  /// Microseconds for each of so many launches.
  [[nodiscard]] Sample launches(const std::string& library, int count) const {
    return [=, this] { return 1e6 * run(library, count) / count; };
  }

  /// Milliseconds from starting the interpreter to a result on the host.
  [[nodiscard]] Sample first_result(const std::string& library) const {
    return [=, this] {
      const Seconds start = std::chrono::steady_clock::now().time_since_epoch();
      return 1e3 * (run(library, 0) - start.count());
    };
  }

 private:
  [[nodiscard]] double run(const std::string& library, int count) const {
    const std::string answer = scratch_.folder() / "seconds";
    const int status = run_program(
        {"env", "PYTHONPATH=" + build_path("python").string(),
         "KILN_CACHE_DIR=" + (scratch_.folder() / "kiln").string(),
         "CUPY_CACHE_DIR=" + (scratch_.folder() / "cupy").string(), interpreter(),
         build_path("share/python-probe.py"), answer, library, selector_, source().language(),
         std::string(launch::embedded_file(file_)), std::to_string(count)});
    double value = 0;
    require(status == 0 && std::ifstream(answer) >> value, "the launches of " + library);
    return value;
  }

  std::string selector_;
  std::string file_;
  startup::ScratchCache scratch_;
};

bool has_cupy() {
  return run_program({interpreter(), "-c",
                      "import importlib.util as u; raise SystemExit(not u.find_spec('cupy'))"}) ==
         0;
}

void compare_with_raw(const launch::Sides& sides, const Probe& probe, int count) {
  const std::string name = sides.row("launch from Python");
  if (!sides.run.wants(name)) return;
  const DeviceInfo& info = sides.kiln.info();
  // As in `kiln-bench launch`, the raw API runs the kernel in its own language.
  const Source own = info.backend == "spirv"
                         ? Source::string(launch::embedded_file("tick.comp"), "tick.comp")
                         : probe.source();
  sides.raw.load_tick(info.backend == "opencl"
                          ? own.pieces()[0].text
                          : sides.kiln.build(own).kernel(std::size_t{0}).code());
  const Sample once = launch::per_launch(sides.raw, count, [&] { sides.raw.launch(count); });
  const Sample raw = [&] { return median({once(), once(), once(), once(), once()}); };
  sides.run.compare({name, "us", 0, 0, sides.api_name(), Better::lower},
                    probe.launches("kiln", count), raw, 5);
}

void compare_with_cupy(const launch::Sides& sides, const Probe& probe, int count) {
  if (const std::string name = sides.row("launch beside CuPy"); sides.run.wants(name)) {
    sides.run.compare({name, "us", 0, 0, "CuPy's RawKernel", Better::lower},
                      probe.launches("kiln", count), probe.launches("cupy", count), 5);
  }
  if (const std::string name = sides.row("warm process to first result"); sides.run.wants(name)) {
    sides.run.compare({name, "ms", 0, 0, "CuPy's RawKernel", Better::lower},
                      probe.first_result("kiln"), probe.first_result("cupy"), 7);
  }
}

void run_python(Run& run) {
  for (const DeviceInfo& info : run.devices) {
    const std::unique_ptr<raw::Device> raw = raw::open(info);
    if (!raw) {
      Run::skip(fmt::format("{}: there is no raw baseline for this backend", info.selector));
      continue;
    }
    const launch::Sides sides{run, open_device(info.selector), *raw};
    const Probe probe(info);
    const int count = run.quick ? 20 : info.is_gpu() ? 4000 : 1000;
    compare_with_raw(sides, probe, count);
    if (info.backend != "cuda") continue;
    has_cupy() ? compare_with_cupy(sides, probe, count) : Run::skip(interpreter() + " has no CuPy");
  }
}

const Registration python_benchmark("python", run_python);

}  // namespace
}  // namespace kiln::bench::python
