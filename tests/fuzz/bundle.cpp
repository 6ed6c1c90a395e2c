#include <kiln/bundle.hpp>

#include "fuzz.hpp"
#include "reseal.hpp"

void kiln::fuzz::read(std::string_view input) {
  attempt([&] { Bundle::from_bytes(input); });
  const std::string file = reseal("KILNBNDL", input);
  const Bundle bundle = Bundle::from_bytes(file);
  require(bundle.programs().size() < file.size(), "every program takes up bytes");
  require(bundle.bytes() == file, "bundles round-trip");
}
