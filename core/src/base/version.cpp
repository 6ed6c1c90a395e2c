#include <kiln/log.hpp>

namespace kiln {

std::string_view version() { return KILN_VERSION; }

}  // namespace kiln
