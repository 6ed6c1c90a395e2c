// The include scanner, and all that is built on it. Form feeds cut the input into a piece and the
// headers `a`, `b`, `c` and so on.
#include <string>

#include "fuzz.hpp"
#include "source/inputs.hpp"

namespace kiln::fuzz {
namespace {

void check_scan(std::string text, bool raw_strings) {
  detail::normalise_text(text);
  std::size_t covered = 0;
  for (const detail::Directive& found : detail::scan_directives(text, raw_strings).directives) {
    require(covered <= found.begin && found.begin < found.end && found.end <= text.size(),
            "directives lie in the text, in order");
    covered = found.end;
  }
}

}  // namespace

void read(std::string_view input) {
  for (const bool raw_strings : {false, true}) check_scan(std::string(input), raw_strings);

  // Without absolute names, no include can reach a file of this machine.
  std::string text(input);
  for (std::size_t at = 1; at < text.size(); ++at) {
    const bool may_start_name = std::string_view("\"<\r\n").find(text[at - 1]) != text.npos;
    if (text[at] == '/' && may_start_name) text.insert(at, ".");
  }
  std::string_view rest = text;
  const auto next_part = [&] {
    const std::string_view part = rest.substr(0, rest.find('\f'));
    rest.remove_prefix(std::min(rest.size(), part.size() + 1));
    return part;
  };
  constexpr std::array names{"main.cl", "main.cu", "main.comp"};
  Source source = Source::string(next_part(), names.at(input.size() % names.size()));
  for (char name = 'a'; name <= 'd' && !rest.empty(); ++name)
    source.header({&name, 1}, next_part());
  const detail::SourceInputs inputs(source);
  require(inputs.snapshot().text.size() <= detail::max_source_bytes, "the size limit holds");
}

}  // namespace kiln::fuzz
