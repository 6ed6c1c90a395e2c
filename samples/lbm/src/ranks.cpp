#include <algorithm>
#include <kiln/lbm/ranks.hpp>

namespace kiln::lbm {
namespace {

class OneRank final : public Ranks {
 public:
  [[nodiscard]] int rank() const override { return 0; }
  [[nodiscard]] int count() const override { return 1; }
  void exchange(int to, std::span<const std::byte> outgoing, int from,
                std::span<std::byte> incoming) override {
    if (to == 0 && from == 0) std::ranges::copy(outgoing, incoming.begin());
  }
  void broadcast(std::span<std::byte>) override {}
  void sum(std::span<double>) override {}
};

}  // namespace

std::shared_ptr<Ranks> one_rank() { return std::make_shared<OneRank>(); }

}  // namespace kiln::lbm
