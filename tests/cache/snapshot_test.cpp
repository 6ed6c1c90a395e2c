// What the compiler is given.
#include <fmt/format.h>

#include <random>
#include <sstream>

#include "sandbox.hpp"

namespace kiln::test {
namespace {

/// Headers that include each other at random, in and out of conditionals, with every kind of guard.
/// Each line of code records its own place.
class RandomHeaders {
 public:
  explicit RandomHeaders(unsigned seed) : random_(seed) {}

  static constexpr int count = 6;

  std::string text(int index) {
    const int guard = below(5);
    // Only a header that is sure to be read once may include earlier ones, or cycles would not end.
    std::string body = lines(guard < 3 ? 0 : index + 1, 2);
    const std::string macro = fmt::format("H{}_H", index);
    if (guard == 0) return "#pragma once\n" + body;
    if (guard == 1) return fmt::format("#ifndef {0}\n#define {0}\n{1}#endif\n", macro, body);
    if (guard == 2) return fmt::format("#if !defined({0})\n#define {0}\n{1}#endif", macro, body);
    if (guard == 3) return fmt::format("#ifndef M0\n#define M0\n{}#endif // M0\n", body);
    return body;
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % limit); }

  std::string lines(int first_header, int depth) {
    std::string text;
    for (int left = 1 + below(3); left > 0; --left) {
      text += line(first_header, depth) + "at __LINE__ __FILE__\n";
    }
    return text;
  }

  std::string line(int first_header, int depth) {
    const int header = first_header + below(count);
    const int choice = below(9);
    if (choice < 4 && header < count) {
      constexpr std::array forms{"#include \"h{}.h\"\n", "  # include <h{}.h> // why\n",
                                 "/* a */ #inc\\\nlude \"h{}.h\" /* b\nc */\n",
                                 "#if __has_include(\"h{0}.h\")\n#include \"h{0}.h\"\n#endif\n"};
      return fmt::format(fmt::runtime(forms.at(choice)), header);
    }
    if (choice < 6 && depth > 0) {
      const int macro = below(3);
      const std::string first = lines(first_header, depth - 1);
      return fmt::format("#ifdef M{}\n{}#else\n{}#endif\n", macro, first,
                         lines(first_header, depth - 1));
    }
    if (choice == 6) return "/*\n#include \"h0.h\"\n*/ \"/*\" // \\\n#include \"h0.h\"\n";
    return fmt::format("#{} M{}\n", choice == 7 ? "define" : "undef", below(3));
  }

  std::mt19937 random_;
};

std::string without_spaces(const std::string& text) {
  std::istringstream words(text);
  std::string joined;
  for (std::string word; words >> word;) joined += word + ' ';
  return joined;
}

/// The mock refuses any `#error`, even one that is never reached, and quotes the text.
std::string flattened_with_errors(const Source& source) {
  try {
    return flattened(source);
  } catch (const Error& error) {
    const std::string message = error.what();
    return message.substr(message.find("#line"));
  }
}

}  // namespace

TEST_CASE("a real preprocessor cannot tell the snapshot from the files") {
  if (run({"sh", "-c", "echo | cpp"}).status != 0) return skip("there is no C preprocessor");
  const Sandbox box;
  for (unsigned seed = 0; seed < (thorough() ? 2000U : 40U); ++seed) {
    CAPTURE(seed);
    RandomHeaders headers(seed);
    for (int i = 0; i < RandomHeaders::count; ++i) {
      // GCC takes two files of equal bytes and times for one.
      box.write(fmt::format("h{}.h", i), fmt::format("// {}\n", i) + headers.text(i));
    }
    const fs::path main = box.write("main.cl", "#include \"h0.h\"\n#include \"h1.h\"\nat __LINE__");
    const std::string folder = main.parent_path();
    const Outcome expected = run({"cpp", "-P", "-w", "-I", folder, "-x", "c", main});
    REQUIRE(expected.status == 0);
    box.write("flat/flat.c", flattened_with_errors(Source::file(main).include_folder(folder)));
    const Outcome actual = run({"cpp", "-P", "-w", box / "flat/flat.c"});
    CHECK(actual.err == "");
    CHECK(without_spaces(actual.out) == without_spaces(expected.out));
  }
}

TEST_CASE("diamonds of guarded headers are written once") {
  const Sandbox box;
  Source source = Source::string("#ifdef ANY\n#include \"0.h\"\n#endif\n");
  for (int level = 0; level < 40; ++level) {
    source.header(fmt::format("{}.h", level),
                  fmt::format("#pragma once\n#include \"l{0}.h\"\n#include \"r{0}.h\"\n", level));
    for (const char side : {'l', 'r'}) {
      source.header(fmt::format("{}{}.h", side, level),
                    fmt::format("#ifndef {0}{1}\n#define {0}{1}\n#include \"{2}.h\"\n#endif\n",
                                side, level, level + 1));
    }
  }
  CHECK(occurrences(flattened(source.header("40.h", "#pragma once\nint bottom;")), "bottom") == 1);
}

TEST_CASE("headers that would grow without bound are refused") {
  const Sandbox box;
  Source source = Source::string("#include \"0.h\"\n");
  for (int level = 0; level < 40; ++level) {
    source.header(fmt::format("{}.h", level),
                  fmt::format("#include \"{0}.h\"\n#include \"{0}.h\"\n", level + 1));
  }
  source.header("40.h", std::string(100'000, ' '));
  CHECK_CONTAINS(error_of([&] { flattened(source); }).what(), "more than 64 MiB");
  const Source cycle = Source::string("#include \"a.h\"").header("a.h", "#include \"a.h\"");
  CHECK_CONTAINS(flattened_with_errors(cycle), "give it an include guard");
}

TEST_CASE("a broken header does not spill into its includer") {
  const Sandbox box;
  const auto with_header = [](const char* text) {
    return flattened_with_errors(Source::string("#include \"a.h\"\n").header("a.h", text));
  };
  CHECK_CONTAINS(with_header("\n/* open"), "#line 2 \"a.h\"\n#error \"unterminated comment\"");
  CHECK_CONTAINS(with_header("#if 1"), "#error \"#if without #endif\"");
  CHECK_CONTAINS(with_header("#endif"), "#error \"#endif without #if\"");
  CHECK_CONTAINS(with_header("#define A \\"), "#define A \\\n\n#line 2");
}

TEST_CASE("headers are found beside their includer, then in memory, then in the folders") {
  const Sandbox box;
  const fs::path main = box.write("src/main.cl", "#include \"a.h\"\n#include \"sub/b.h\"\n");
  box.write("src/a.h", "beside\n#include <c.h>");
  box.write("one/c.h", "first\n#include_next <c.h>");
  box.write("two/c.h", "second");
  box.write("two/sub/b.h", "hidden");
  const std::string text = flattened(Source::file(main)
                                         .header("a.h", "hidden")
                                         .header("sub/b.h", "#include \"../d.h\"")
                                         .header("./d.h", "sibling")
                                         .include_folder(box / "one")
                                         .include_folder(box / "two"));
  for (const char* word : {"beside", "first", "second", "sibling"}) CHECK_CONTAINS(text, word);
  CHECK(occurrences(text, "hidden") == 0);
}

TEST_CASE("each language gets its own treatment") {
  const Sandbox box;
  const std::string cuda = "#include <cuda_fp16.h>\nauto s = R\"x(\n#include \"a.h\"\n)x\";\n";
  box.write("toolkit/cuda_fp16.h", "the toolkit's");
  box.write("toolkit/nvrtc.h", "");
  CHECK(
      flattened(Source::string(cuda, "k.cu").header("a.h", "no").include_folder(box / "toolkit")) ==
      "#line 1 \"k.cu\"\n" + cuda);

  const std::string glsl =
      flattened(Source::string("// first\n#version 450\n", "k.comp").define("N"));
  CHECK(glsl.starts_with("#version 450\n"));
  CHECK(occurrences(glsl, "#version") == 1);

  CHECK(flattened(Source::string("#include \"a\"\r\n", "k.ptx")) == "#include \"a\"\n");
  const std::string module("\x03\x02\x23\x07\r\n\0", 7);
  CHECK(flattened(Source::string(module, "k.spv")) == module);
}

TEST_CASE("a piece's name stays text") {
  const Sandbox box;
  CHECK(flattened(Source::string("", "a\"b\\\n#define X.cl")) ==
        "#line 1 \"a\\\"b\\\\ #define X.cl\"\n\n");
}

TEST_CASE("errors name the user's own file and line") {
  const Sandbox box;
  box.write("a földer/deep.h", "\n\n#ifdef IN_HEADER\n#error one\n#endif\n");
  box.write("a földer/common.h", "#pragma once\n#include \"deep.h\"\n");
  const fs::path main = box.write("a földer/main.cl",
                                  "#if 0\n#include \"deep.h\"\n#include \"absent.h\"\n#endif\n"
                                  "#error two\n#include \"reached.h\"\n");
  for_each_real_device([&](const Device& device) {
    const Error error = error_of([&] {
      (void)device.build(
          Source::file(box / "a földer/common.h").add_file(main).define("IN_HEADER"));
    });
    CHECK(error.code() == ErrorCode::build_failed);
    for (const char* part : {"deep.h:4", "main.cl:5", "main.cl:6", "'reached.h' file not found"}) {
      CHECK_CONTAINS(error.what(), part);
    }
    CHECK(occurrences(error.what(), "absent.h") == 0);
  });
  CHECK(cache_stats().entries == 0);
}

}  // namespace kiln::test
