#include <kiln/algorithms.hpp>
#include <test_support.hpp>

TEST_CASE("the example in docs/algorithms.md works") {
  kiln::test::for_each_device([](const kiln::Device& device) {
    const kiln::Queue queue = device.queue();
    const auto cells = device.upload(std::vector<unsigned>{7, 3, 9, 3, 1});
    const auto atoms = device.upload(std::vector<unsigned>{0, 1, 2, 3, 4});

    kiln::sort(queue, cells, atoms);                                // atoms: 4 1 3 0 2
    const auto thirds = kiln::compact(queue, cells, "x % 3 == 0");  // 3 3 9
    const unsigned sum = kiln::reduce(queue, thirds);               // 15
    kiln::exclusive_scan(queue, cells);                             // 0 1 4 7 14
    kiln::inclusive_scan(queue, atoms, "min(a, b)");                // 4 1 1 0 0

    CHECK((thirds.read() == std::vector<unsigned>{3, 3, 9}));
    CHECK(sum == 15);
    CHECK((cells.read() == std::vector<unsigned>{0, 1, 4, 7, 14}));
    CHECK((atoms.read() == std::vector<unsigned>{4, 1, 1, 0, 0}));
  });
}
