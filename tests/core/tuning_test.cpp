#include "test_support.hpp"

namespace kiln::test {

TEST_CASE("the tuner works on real devices, and leaves data that the kernel changes in place") {
  for_each_device([](const Device& device) {
    const auto data = device.upload(std::vector(4096, 3));
    TuningProblem problem;
    problem.source =
        Source::string("__kernel void scale(__global int* a) { a[get_global_id(0)] *= BY; }");
    problem.defines["BY"] = {"3", "2", "undeclared"};
    problem.groups = {{64, 1, 1}, {1 << 20, 1, 1}};
    problem.launch = [&](const Queue& queue, const Program& program, const Candidate& candidate) {
      queue.launch(program.kernel(0), candidate.apply(Range(data.size())), data);
    };
    problem.check = [&](const Candidate&) { return data.read() == std::vector(4096, 6); };

    const TuningResult result = tune(device, problem);
    CHECK(result.best.to_string() == "BY=2 group=64x1x1");
    CHECK(!result.stored);
    CHECK(data.read() == std::vector(4096, 3));
    CHECK(tune(device, problem).stored);
  });
}

}  // namespace kiln::test
