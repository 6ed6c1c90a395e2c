#include <cmath>
#include <limits>

#include "sandbox.hpp"

namespace kiln::test {

TEST_CASE("a source takes its name and language from its pieces") {
  CHECK(Source::file("dir.d/saxpy.cl").name() == "saxpy");
  CHECK(Source::file("common.h").add_file("gemm.cu").add_file("tail.cuh").language() == "cu");
  CHECK(Source::file("a.comp").add_string("more").language() == "comp");
  CHECK(Source::file("KERNEL.CL").language() == "cl");
  CHECK(Source::file("blur.glsl").language() == "comp");
  CHECK(Source::string("").name("mine").name() == "mine");
  CHECK(Source::file("kernel.txt").language(language::cuda).language() == "cu");
}

TEST_CASE("numbers are defined exactly") {
  const auto text = [](auto number) { return Source().define("X", number).defines()[0].second; };
  CHECK(text(-3) == "-3");
  CHECK(text(2.0F) == "2.0f");
  CHECK(text(0.1F) == "0.1f");
  CHECK(text(1e30F) == "1e+30f");
  CHECK(text(1.0 / 3) == "0.3333333333333333");
  CHECK(text(-std::numeric_limits<float>::infinity()) == "(-1.0f/0.0f)");
  CHECK(text(std::nan("")) == "(0.0/0.0)");
}

TEST_CASE("a define cannot leave its line") {
  for (const char* name : {"", "1X", "A B", "A=1", "F(x", "F(x)y", "F(x;)", "A\n#define B"}) {
    CAPTURE(name);
    CHECK(error_of([&] { Source().define(name); }).code() == ErrorCode::invalid_argument);
  }
  for (const char* value : {"1\n#include \"x\"", "1\r2", "1 \\", "1 \\ ", "1 /* 2", "?\?/"}) {
    CAPTURE(value);
    CHECK(error_of([&] { Source().define("A", value); }).code() == ErrorCode::invalid_argument);
  }
  const Source source = Source().define("F(a, ...)", "\"/*\" /* b */").define("F", "2");
  CHECK(source.defines() == std::vector<Source::Pair>{{"F", "2"}});
}

TEST_CASE("raw options give up their defines and folders") {
  const Sandbox box;
  box.write("my headers/a.h", "int from_a;\n");
  box.write("b/b.h", "int from_b;\n");
  const Program program = mock_device().build(
      Source::string("#include <a.h>\n#include <b.h>\n")
          .define("GONE")
          .option("-cl-mad-enable -DA=1 - 2 -D B -I" + (box / "my headers").string() + " -UGONE")
          .option("-I")
          .option('"' + (box / "b").string() + '"')
          .option("--define-macro=C=\"x -y\" -arch sm_90 -include " + (box / "b/b.h").string()));
  const std::string text = program.kernel(0).code();
  CHECK_CONTAINS(text, "#define A 1 - 2\n#define B 1\n#define C \"x -y\"\n#line");
  CHECK(occurrences(text, "from_a") == 1);
  CHECK(occurrences(text, "from_b") == 2);
  CHECK(occurrences(text, "GONE") == 0);
  CHECK(program.log() == "target v1 [-cl-mad-enable] [-arch sm_90]");
  CHECK_CONTAINS(error_of([] { flattened(Source::string("").option("-I")); }).what(),
                 "needs a value");
}

TEST_CASE("sources that cannot be read say why") {
  const Sandbox box;
  const auto message = [](const Source& source) -> std::string {
    return error_of([&] { flattened(source); }).what();
  };
  CHECK_CONTAINS(message(Source()), "no pieces");
  CHECK_CONTAINS(message(Source::file(box / "absent.cl")), "no source file");
  CHECK_CONTAINS(message(Source::file(box / ".")), "Is a directory");
  CHECK_CONTAINS(message(Source::file(box.write("wide.cl", {"\xFF\xFEk\0", 4}))), "UTF-16");
  CHECK_CONTAINS(message(Source::string({"a\0b", 3})), "zero byte");
  CHECK_CONTAINS(message(Source::string("", "a.spv").add_string("")), "cannot be joined");
  CHECK_CONTAINS(message(Source::string("", "a.ptx").define("N")), "no preprocessor");
  CHECK_CONTAINS(message(Source::string("", "a.f90")), "it takes .cl, .cu");
  fs::resize_file(box.write("huge.cl", ""), (64 << 20) + 1);
  CHECK_CONTAINS(message(Source::file(box / "huge.cl")), "larger than 64 MiB");
}

}  // namespace kiln::test
