#include <cstdlib>
#include <memory>

#include "bench.hpp"
#include "contender.hpp"
#include "peers/load_function.hpp"

namespace kiln::bench::primitives {
namespace {

using CubCall = int(void* scratch, std::size_t& bytes, const void* keys, const void* values,
                    void* new_keys, void* new_values, int n, void* stream);

void check_cub(int status) { require(status == 0, "CUB's status is " + std::to_string(status)); }

void* pointer_to(const RawBuffer& buffer) {
  return reinterpret_cast<void*>(buffer.native_handle());
}

class Cub {
 public:
  explicit Cub(const Device& device)
      : queue_(device.queue()), stream_(reinterpret_cast<void*>(queue_.native_handle())) {
    std::string folder = std::filesystem::temp_directory_path() / "kiln-cub-XXXXXX";
    if (::mkdtemp(folder.data()) == nullptr) throw Error(ErrorCode::io, "cannot create " + folder);
    const std::string library = folder + "/cub.so";
    const bool built = run_program({std::filesystem::exists(KILN_NVCC) ? KILN_NVCC : "nvcc", "-O2",
                                    "-shared", "-Xcompiler=-fPIC", "-arch=" + device.info().target,
                                    "-o", library, build_path("share/bench/cub.cu")}) == 0;
    if (built) {
      use_device_ = peers::load_function<int(int)>(library, "use_device");
      for (const char* name : {"reduce", "scan", "scan", "sort_keys", "sort_pairs"}) {
        calls_.push_back(peers::load_function<CubCall>(library, name));
      }
    }
    std::filesystem::remove_all(folder);
    if (!built) throw Error(ErrorCode::unavailable, "nvcc is missing, or cannot compile cub.cu");
    const std::string& selector = device.info().selector;
    index_ = std::stoi(selector.substr(selector.find(':') + 1));
  }

  /// Its scratch memory is kept between calls.
  void call(Task task, const Arrays& arrays) {
    check_cub(use_device_(index_));
    const auto with = [&](void* scratch, std::size_t bytes) {
      check_cub(calls_.at(static_cast<std::size_t>(task))(
          scratch, bytes, pointer_to(task == Task::scan_in_place ? arrays.new_keys : arrays.keys),
          pointer_to(arrays.values), pointer_to(arrays.new_keys), pointer_to(arrays.new_values),
          static_cast<int>(arrays.keys.size()), stream_));
      return bytes;
    };
    const std::size_t bytes = with(nullptr, 0);
    if (bytes > scratch_.size_bytes()) {
      queue_.finish();
      scratch_ = queue_.device().allocate_bytes(bytes);
    }
    with(pointer_to(scratch_), bytes);
  }

 private:
  Queue queue_;
  void* stream_;
  int index_ = 0;
  int (*use_device_)(int) = nullptr;
  std::vector<CubCall*> calls_;  ///< By `Task`.
  RawBuffer scratch_;
};

}  // namespace

Contender cub_contender(const Device& device) {
  const auto cub = std::make_shared<Cub>(device);
  return {"CUB", device, [cub](Task task, const Arrays& arrays) { cub->call(task, arrays); }};
}

}  // namespace kiln::bench::primitives
