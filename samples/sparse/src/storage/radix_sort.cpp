#include "storage/radix_sort.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <numeric>

namespace kiln::sparse {
namespace {

/// Deals entries into buckets by the leading bits of a key, and then each bucket by the next bits.
/// The buckets soon fit in the cache, which keeps the time linear for entries in random order.
class RadixSort {
 public:
  /// Entries that agree in the keys before `key`, and in all but the last `bits` bits of that one.
  struct Bucket {
    std::size_t first;
    std::size_t count;
    std::size_t key;
    int bits;
  };

  RadixSort(std::span<const SortKey> keys, ValueArray& values) : keys_(keys), values_(values) {}

  void run() {
    push({0, values_.size(), 0, bits_of(0)});
    while (!pending_.empty()) {
      const Bucket bucket = pending_.back();
      pending_.pop_back();
      keys_[bucket.key].indices->visit([&](const auto& indices) {
        split(bucket, std::span(indices).subspan(bucket.first, bucket.count));
      });
    }
  }

 private:
  static constexpr int most_digit_bits = 11;
  static constexpr std::size_t few_entries = 24;

  [[nodiscard]] int bits_of(std::size_t key) const {
    return static_cast<int>(std::bit_width(keys_[key].size - 1));
  }

  void push(Bucket bucket) {
    if (bucket.count < 2) return;
    while (bucket.bits == 0) {
      if (++bucket.key == keys_.size()) return;
      bucket.bits = bits_of(bucket.key);
    }
    pending_.push_back(bucket);
  }

  template <class Index>
  void split(const Bucket& bucket, std::span<const Index> indices) {
    if (std::ranges::is_sorted(indices)) return push_runs(bucket, indices);
    digits_.resize(bucket.count);
    const int bits_left =
        bucket.count <= few_entries ? rank_few(indices) : take_digits(indices, bucket.bits);
    for (const std::uint16_t digit : digits_) ++starts_[digit + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());

    const auto deal = [&](auto& elements) { deal_out(elements.data() + bucket.first); };
    for (const SortKey& key : keys_.subspan(bucket.key)) key.indices->visit(deal);
    values_.visit(deal);
    for (std::size_t digit = starts_.size() - 1; digit-- > 0;) {
      const std::size_t count = starts_[digit + 1] - starts_[digit];
      push({bucket.first + starts_[digit], count, bucket.key, bits_left});
    }
  }

  /// Most files are sorted already, by rows or by columns.
  template <class Index>
  void push_runs(const Bucket& bucket, std::span<const Index> indices) {
    if (bucket.key + 1 == keys_.size()) return;
    for (std::size_t first = 0, end = 0; first < indices.size(); first = end) {
      while (end < indices.size() && indices[end] == indices[first]) ++end;
      push({bucket.first + first, end - first, bucket.key, 0});
    }
  }

  /// Returns how many bits remain below the digit.
  template <class Index>
  int take_digits(std::span<const Index> indices, int bits) {
    const int useful_bits = static_cast<int>(std::bit_width(indices.size()));
    const int digit_bits = std::min({bits, useful_bits, most_digit_bits});
    const int shift = bits - digit_bits;
    const std::size_t mask = (std::size_t{1} << digit_bits) - 1;
    for (std::size_t at = 0; at < indices.size(); ++at) digits_[at] = (indices[at] >> shift) & mask;
    starts_.assign(mask + 2, 0);
    return shift;
  }

  /// An index's rank among a few stands for all of its bits, and is found without a branch.
  template <class Index>
  int rank_few(std::span<const Index> indices) {
    for (std::size_t at = 0; at < indices.size(); ++at) {
      unsigned smaller = 0;
      for (const Index other : indices) smaller += other < indices[at] ? 1 : 0;
      digits_[at] = smaller;
    }
    starts_.assign(indices.size() + 1, 0);
    return 0;
  }

  template <class Element>
  void deal_out(Element* elements) {
    const std::size_t bytes = digits_.size() * sizeof(Element);
    if (bytes > scratch_size_) {
      scratch_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
      scratch_size_ = bytes;
    }
    next_ = starts_;
    std::byte* const scratch = scratch_.get();
    std::size_t* const next = next_.data();
    const Element* from = elements;
    for (const std::uint16_t digit : digits_) {
      std::memcpy(scratch + next[digit]++ * sizeof(Element), from++, sizeof(Element));
    }
    std::memcpy(static_cast<void*>(elements), scratch, bytes);
  }

  std::span<const SortKey> keys_;
  ValueArray& values_;
  std::vector<Bucket> pending_;
  std::vector<std::uint16_t> digits_;
  std::vector<std::size_t> starts_;
  std::vector<std::size_t> next_;
  std::unique_ptr<std::byte[]> scratch_;
  std::size_t scratch_size_ = 0;
};

}  // namespace

void radix_sort(std::span<const SortKey> keys, ValueArray& values) {
  if (!keys.empty()) RadixSort(keys, values).run();
}

}  // namespace kiln::sparse
