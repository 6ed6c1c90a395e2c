// Another process for the cache's tests: builds each file and prints its origin and its answer.
//
//   cache-worker SELECTOR [--meet FOLDER COUNT] [--bundle FILE] [--abandon] FILE...
//
// `--meet` holds the builds back until COUNT workers are ready, `--abandon` exits while builds are
// running in the background, and faults.c makes the file system fail.
#include <unistd.h>

#include <deque>
#include <fstream>
#include <iostream>
#include <thread>

#include "answer.hpp"

namespace {

namespace fs = std::filesystem;

void meet(const fs::path& folder, int count) {
  std::ofstream(folder / std::to_string(::getpid())).flush();
  for (int tries = 0; tries < 3000; ++tries) {
    if (std::distance(fs::directory_iterator(folder), fs::directory_iterator()) >= count) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  throw std::runtime_error("the other workers never came");
}

void work(std::deque<std::string> words) {
  const auto next = [&] {
    std::string word = words.at(0);
    words.pop_front();
    return word;
  };
  const kiln::Device device = kiln::open_device(next());
  std::optional<kiln::Bundle> bundle;
  while (!words.empty()) {
    const std::string word = next();
    if (word == "--meet") {
      const fs::path folder = next();
      meet(folder, std::stoi(next()));
    } else if (word == "--bundle") {
      bundle = kiln::Bundle::load(next());
    } else if (word == "--abandon") {
      for (int i = 0; i < 64; ++i) (void)device.build_async(kiln::test::answer_source(i));
    } else {
      const kiln::Source source = kiln::Source::file(word);
      const kiln::Program program = bundle ? bundle->build(device, source) : device.build(source);
      std::cout << to_string(program.origin()) << ' ' << kiln::test::answer_of(program) << '\n';
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    work({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
