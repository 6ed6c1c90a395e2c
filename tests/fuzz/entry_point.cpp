#include "fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  kiln::fuzz::attempt([&] { kiln::fuzz::read({reinterpret_cast<const char*>(data), size}); });
  return 0;
}
