#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <kiln/lbm/cases.hpp>
#include <kiln/support/image.hpp>
#include <kiln/support/npy.hpp>
#include <kiln/support/text.hpp>
#include <sstream>

#include "schemes.hpp"

namespace kiln::lbm {
namespace {

/// Runs kiln-lbm in a folder of its own.
struct Shell {
  /// `arguments` are separated by spaces.
  test::Outcome operator()(std::string_view arguments, int ranks = 1) const {
    std::vector<std::string> command;
    if (ranks > 1) {
      command = {"mpirun",
                 "--allow-run-as-root",
                 "--oversubscribe",
                 "--bind-to",
                 "none",
                 "--host",
                 "localhost",
                 "--mca",
                 "pml",
                 "ob1",
                 "--mca",
                 "btl",
                 "self,vader",
                 "-n",
                 std::to_string(ranks)};
    }
    command.push_back(test::build_path("bin/kiln-lbm"));
    for (const std::string_view word : support::split(arguments, ' ')) command.emplace_back(word);
    return test::run(command, {{"KILN_DEVICE", device.info().selector}}, folder.path());
  }

  /// Requires success, and returns the standard output.
  std::string succeed(std::string_view arguments, int ranks = 1) const {  // NOLINT(*-nodiscard)
    const test::Outcome outcome = (*this)(arguments, ranks);
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
    return outcome.out;
  }

  [[nodiscard]] std::string read(const char* file) const { return test::read_file(folder / file); }

  Device device = test::devices().front();
  test::TempFolder folder;
};

double json_number(const std::string& document, const std::string& key) {
  const std::size_t at = document.find('"' + key + "\": ");
  REQUIRE_MESSAGE(at != std::string::npos, key, " is not in ", document);
  return std::stod(document.substr(at + key.size() + 4));
}

/// The big-endian floats that follow `heading` in a VTK file.
std::vector<float> vtk_array(const std::string& vtk, const std::string& heading,
                             std::size_t count) {
  REQUIRE(vtk.find(heading) != std::string::npos);
  std::string bytes = vtk.substr(vtk.find(heading) + heading.size(), 4 * count);
  std::ranges::reverse(bytes);
  std::vector<float> values(count);
  std::memcpy(values.data(), bytes.data(), bytes.size());
  std::ranges::reverse(values);
  return values;
}

/// 20 x 10 pixels, with a block on the bottom edge.
void write_mask(const std::filesystem::path& png) {
  support::Image image(20, 10);
  std::ranges::fill(image.pixels, support::Colour{255, 255, 255});
  for (std::size_t y = 6; y < 10; ++y) image.at(5, y) = image.at(6, y) = {30, 0, 90};
  support::write_png(png, image);
}

/// A block of 2 x 3 x 4 cells in a box of 12 x 8 x 6, saved as a[x, y, z].
void write_array_mask(const std::filesystem::path& npy, std::int64_t block_x = 3) {
  std::vector<float> values(576);
  for (std::int64_t index = 0; index < 576; ++index) {
    const auto [z, y, x] = point_at(index, {6, 8, 12});
    values[index] = x >= block_x && x < block_x + 2 && y < 3 && z >= 2 ? 1 : 0;
  }
  support::write_npy(npy, values, {12, 8, 6});
}

/// The times that a series lists.
std::vector<double> series_times(const std::string& index) {
  std::vector<double> times;
  for (const std::string_view line : support::split(index, '\n')) {
    if (line.find("\"time\"") != line.npos) times.push_back(json_number(std::string(line), "time"));
  }
  return times;
}

bool has_mpirun() {
  if (KILN_HAS_MPI && test::run({"sh", "-c", "command -v mpirun"}).status == 0) return true;
  test::skip("kiln-lbm was built without MPI, or mpirun is not installed");
  return false;
}

TEST_CASE("kiln-lbm cavity runs until it converges, and writes its centre line") {
  const Shell lbm;
  const std::string report = lbm.succeed("cavity --re 10 --size 16 --profile u.csv --json");
  CHECK_CONTAINS(report, "\"converged\": true");
  CHECK(json_number(report, "mlups") > 0);
  CHECK(json_number(report, "steps") > 160);
  CHECK(json_number(report, "residual") < 1e-5);
  const std::string csv = lbm.read("u.csv");
  CHECK(csv.starts_with("y,u\n0,0\n0.03125,-0.0"));
  CHECK(csv.ends_with("\n1,1\n"));
  CHECK(std::ranges::count(csv, '\n') == 1 + 16 + 2);
}

TEST_CASE("kiln-lbm writes the flow past a mask as VTK, PNG and CSV") {
  const Shell lbm;
  write_mask(lbm.folder / "mask.png");
  const std::string report = lbm.succeed(
      "channel --re 10 --size 20 --mask mask.png --steps 31 --vtk a.vtk --png a.png --forces f.csv "
      "--cross-profile v.csv --json");
  const Case flow =
      channel({.reynolds = 10, .size = 20, .mask = Mask(lbm.folder / "mask.png")}, Drive::inlet);
  Reference reference(flow.setup);
  for (int step = 0; step < 31; ++step) reference.step();
  CHECK(json_number(report, "drag") ==
        doctest::Approx(reference.obstacle_force()[0] / (0.5 * flow.speed * flow.speed * 20)));
  CHECK(report.find("\"strouhal\"") == std::string::npos);
  CHECK_CONTAINS(report, "\"no_strouhal\": \"the run is too short");
  CHECK(lbm.read("f.csv").starts_with("step,drag,lift\n10,"));
  CHECK(lbm.read("v.csv").starts_with("x,v\n0,0\n"));

  const std::string vtk = lbm.read("a.vtk");
  CHECK(vtk.find("DIMENSIONS 40 20 1\n") != std::string::npos);
  const auto u = vtk_array(vtk, "VECTORS velocity float\n", 3 * 800);
  const auto density = vtk_array(vtk, "LOOKUP_TABLE default\n", 800);
  std::vector<Moments> field(800);
  for (std::size_t at = 0; at < 800; ++at)
    field[at] = {density[at], {u[3 * at], u[3 * at + 1], u[3 * at + 2]}};
  CHECK(largest_difference(field, reference.field()) < 1e-6);
  const std::string solid = vtk.substr(vtk.size() - 801, 800);
  CHECK(std::ranges::count(solid, 1) == 4 * 8);
  CHECK(solid[10] == 1);

  // The block is dark grey and stands on the bottom edge, above the colour scale.
  const support::Image picture = support::read_png(lbm.folder / "a.png");
  const std::size_t zoom = picture.width / 40;
  CHECK(picture.at(11 * zoom, 19 * zoom) == support::Colour{64, 64, 64});
  CHECK(picture.at(11 * zoom, 1 * zoom) != support::Colour{64, 64, 64});
  CHECK(picture.at(picture.width / 2, 20 * zoom + 26) == support::sequential_colour(0.5));
}

TEST_CASE("kiln-lbm takes its grid from a 3-D array, and resumes with it on other ranks") {
  const Shell lbm;
  write_array_mask(lbm.folder / "a.npy");
  const std::string flow = "channel --re 4 --precision half --mask a.npy --mask-axes xyz --steps ";
  CHECK_CONTAINS(lbm.succeed(flow + "9 --checkpoint whole --vtk a.vtk"), "12 x 8 x 6 cells, d3q19");
  const std::string vtk = lbm.read("a.vtk");
  const std::string solid = vtk.substr(vtk.size() - 577, 576);
  CHECK(std::ranges::count(solid, 1) == 2 * 3 * 4);
  CHECK(std::int64_t(solid.find(1)) == index_of({3, 0, 2}, {12, 8, 6}));
  CHECK(std::int64_t(solid.rfind(1)) == index_of({4, 2, 5}, {12, 8, 6}));

  lbm.succeed(flow + "4 --checkpoint parts --vtk b.vtk --vtk-every 3");
  lbm.succeed(flow + "9 --resume parts --checkpoint parts --vtk b.vtk --vtk-every 3",
              has_mpirun() ? 2 : 1);
  CHECK((lbm.read("whole") == lbm.read("parts")));
  CHECK(series_times(lbm.read("b.vtk.series")) == std::vector<double>{0, 3, 4, 6, 9});
  CHECK((lbm.read("b_000009.vtk") == vtk));

  write_array_mask(lbm.folder / "a.npy", 4);
  CHECK_CONTAINS(lbm(flow + "10 --resume whole").err, "it has obstacles");
}

TEST_CASE("a VTK series lists each frame at its step, and follows a resumed run") {
  const Shell lbm;
  const std::string flow = "cavity --re 10 --size 8 --steps ";
  const std::string series = " --vtk out/\"time\"<&é.VTK --vtk-every ";
  std::filesystem::create_directory(lbm.folder / "out");
  const auto index = [&] { return lbm.read("out/\"time\"<&é.vtk.series"); };

  lbm.succeed(flow + "10 --checkpoint ten --vtk ten.vtk");
  CHECK_CONTAINS(lbm.succeed(flow + "17 --json" + series + "5"), "\"vtk_series\": \"out/");
  CHECK(series_times(index()) == std::vector<double>{0, 5, 10, 15, 17});
  CHECK_CONTAINS(index(), R"("name": "\"time\"<&é_000010.vtk")");
  CHECK((lbm.read("out/\"time\"<&é_000010.vtk") == lbm.read("ten.vtk")));

  // Frames after the checkpoint leave the list, as does one that was deleted.
  std::filesystem::remove(lbm.folder / "out/\"time\"<&é_000000.vtk");
  lbm.succeed(flow + "16 --resume ten" + series + "4");
  CHECK(series_times(index()) == std::vector<double>{5, 10, 12, 16});

  // A new run starts a new list, and a frame that cannot be written stops nothing else.
  std::filesystem::create_directory(lbm.folder / "out/\"time\"<&é_000003.vtk");
  CHECK(lbm(flow + "6" + series + "3").status == 1);
  CHECK(series_times(index()) == std::vector<double>{0, 6});
}

TEST_CASE("kiln-lbm resumes bit for bit") {
  const Shell lbm;
  const std::string flow = "taylor-green --re 20 --size 12 --collision trt";
  lbm.succeed(flow + " --steps 40 --checkpoint whole");
  lbm.succeed(flow + " --steps 15 --checkpoint parts --checkpoint-every 4");
  CHECK(lbm(flow + " --steps 10 --resume parts").status == 2);
  lbm.succeed(flow + " --steps 40 --resume parts --checkpoint parts");
  CHECK((lbm.read("whole") == lbm.read("parts")));
}

TEST_CASE("kiln-lbm stops a run that diverges, says when, and keeps the old output") {
  const Shell lbm;
  test::write_file(lbm.folder / "u.csv", "old");
  const test::Outcome outcome =
      lbm("cavity --re 1e6 --size 16 --speed 0.4 --allow-unstable --profile u.csv");
  CHECK(outcome.status == 1);
  CHECK_CONTAINS(outcome.err, "diverged between steps");
  CHECK(lbm.read("u.csv") == "old");
}

TEST_CASE("kiln-lbm gives up on a flow that does not settle, and still writes its output") {
  // With no wall to hold it back, a forced fluid gains speed for ever.
  const Shell lbm;
  const test::Outcome outcome =
      lbm("taylor-green --re 10 --size 8 --force 1e-5 --tolerance 1e-5 --profile u.csv --json");
  CHECK(outcome.status == 1);
  CHECK_CONTAINS(outcome.err, "not converged");
  CHECK_CONTAINS(outcome.out, "\"converged\": false");
  CHECK(lbm.read("u.csv").starts_with("y,u\n"));
}

TEST_CASE("an interrupt makes kiln-lbm save its checkpoint and stop") {
  const Shell lbm;
  const std::string flow = "cavity --re 10 --size 8";
  // The first checkpoint shows that the run is under way.
  const std::string script =
      "\"$0\" " + flow +
      " --steps 1e12 --checkpoint saved --checkpoint-every 500 --vtk v.vtk --vtk-every 1e9 & "
      "while kill -0 $! && [ ! -e saved ]; do sleep 0.05; done; kill $!; wait $!";
  const test::Outcome outcome =
      test::run({"sh", "-c", script, test::build_path("bin/kiln-lbm")},
                {{"KILN_DEVICE", lbm.device.info().selector}}, lbm.folder.path());
  CHECK(outcome.status == 1);
  const std::string step = std::string(support::split(lbm.read("saved"), '\n').at(1));
  CHECK_CONTAINS(outcome.err, "interrupted at " + step + "\n");
  CHECK(series_times(lbm.read("v.vtk.series")) == std::vector{0.0, std::stod(step.substr(5))});
}

TEST_CASE("kiln-lbm refuses bad options with advice") {
  struct Refusal {
    const char* arguments;
    int status;
    const char* advice;
  };
  const Shell lbm;
  write_mask(lbm.folder / "mask.png");
  write_array_mask(lbm.folder / "a.npy");
  support::write_png(lbm.folder / "dark.png", {4, 4});
  for (const Refusal& refusal : std::initializer_list<Refusal>{
           {"cavity --re 100000 --size 32", 2, "use a size of at least"},
           {"cavity --re 1000 --size 50 --collision bgk", 2,
            "at least 67, the trt collision, or Re of at most 750"},
           {"channel --precision half --drive force", 2, "lost to rounding"},
           {"cavity --speed 0.5", 2, "use at most 0.3"},
           {"cavity --re -1", 2, "Reynolds number must be above 0"},
           {"cavity --re nan", 2, "Reynolds number must be above 0"},
           {"cavity --size 0", 2, "size must be"},
           {"cavity --dimensions 3 --lattice d2q9", 2, "2 dimensions"},
           {"channel --magic 0.25", 2, "--collision trt"},
           {"channel --absorption 0", 2, "--drive inlet"},
           {"cylinder --absorption 2", 2, "from 0 to 1"},
           {"cavity --forces f.csv", 2, "--mask"},
           {"cavity --checkpoint-every 5", 2, "--checkpoint FILE"},
           {"cavity --vtk-every 5", 2, "--vtk FILE.vtk"},
           {"cavity --vtk-every 5 --vtk a.pvd", 2, "FILE.vtk.series"},
           {"cavity --vtk-every 0 --vtk a.vtk", 2, "at least 1"},
           {"cavity --vtk-every 5 --vtk \xE9.vtk", 1, "not UTF-8"},
           {"cavity --vtk-every 5 --vtk a.vtk --checkpoint a.vtk.series", 2, "both name"},
           {"channel --mask a.npy", 2, "give --mask-axes xyz if x is the first"},
           {"cavity --mask a.npy --dimensions 2", 2, "12 cells deep"},
           {"cavity --mask mask.png --mask-axes xy", 2, "--mask FILE.npy"},
           {"cylinder --length 50", 2, "no room"},
           {"channel --mask mask.png --png ./mask.png", 2, "--mask and --png both name"},
           {"cavity --profile a --forces ./a --mask mask.png", 2,
            "--profile and --forces both name"},
           {"cavity --resume mask.png --png mask.png", 2, "--resume and --png both name"},
           {"cavity --png a.JPG", 2, "end it in .png"},
           {"cavity --vtk a.vti", 2, "end it in .vtk"},
           {"cavity --profile a.npy", 2, "end it in .csv"},
           {"channel --mask dark.png", 1, "dark all over"},
           {"channel --mask absent.png", 1, "absent.png"},
           {"cavity --png absent/a.png", 1, "absent"},
           {"cavity --dimensions 3 --size 5000", 1, "of device memory"}}) {
    INFO(refusal.arguments);
    const test::Outcome outcome = lbm(refusal.arguments);
    CHECK(outcome.status == refusal.status);
    CHECK_CONTAINS(outcome.err, refusal.advice);
  }
}

TEST_CASE("a checkpoint that cannot be written ends neither the run nor the other outputs") {
  // By a descriptor, so that nothing could replace the device itself.
  const int full = ::open("/dev/full", O_WRONLY | O_CLOEXEC);
  const std::string name = "/proc/" + std::to_string(::getpid()) + "/fd/" + std::to_string(full);
  for (const int ranks : {1, 2}) {
    if (ranks > 1 && !has_mpirun()) break;
    const Shell lbm;
    const test::Outcome outcome = lbm(
        "cavity --size 64 --steps 20 --json --vtk v.vtk --checkpoint-every 5 --checkpoint " + name,
        ranks);
    CHECK(outcome.status == 1);
    CHECK_CONTAINS(outcome.err, "No space left");
    CHECK(json_number(outcome.out, "steps") == 20);
    CHECK_CONTAINS(lbm.read("v.vtk"), "kiln-lbm, step 20");
  }
  ::close(full);
}

TEST_CASE("under mpirun, 1, 2 and 3 ranks write the same field") {
  if (!has_mpirun()) return;
  const Shell lbm;
  const std::string flow = "cylinder --re 20 --size 5 --length 30 --steps 41 --json --checkpoint ";
  const double drag = json_number(lbm.succeed(flow + "alone"), "drag");
  for (const int ranks : {2, 3}) {
    const std::string report = lbm.succeed(flow + "split", ranks);
    CHECK(json_number(report, "ranks") == ranks);
    CHECK(std::ranges::count(report, '{') == 1);
    CHECK(json_number(report, "drag") == doctest::Approx(drag));
    CHECK((lbm.read("alone") == lbm.read("split")));
  }
}

TEST_CASE("under mpirun, a failure of one rank or of all is reported once") {
  if (!has_mpirun()) return;
  for (const char* arguments : {"cavity --size 8 --re 10 --resume absent", "cavity --speed 1"}) {
    const test::Outcome outcome = Shell()(arguments, 2);
    CHECK(outcome.status != 0);
    CHECK_CONTAINS(outcome.err, "kiln-lbm: ");
    CHECK(outcome.err.find("kiln-lbm: ") == outcome.err.rfind("kiln-lbm: "));
  }
}

}  // namespace
}  // namespace kiln::lbm
