#pragma once

#include <future>
#include <kiln/device.hpp>
#include <kiln/lbm/ranks.hpp>
#include <kiln/lbm/setup.hpp>
#include <map>

namespace kiln::lbm {

/// A program for each operator, so that a run compiles only those that it uses.
class Operators {
 public:
  /// `setup` and `ranks` must outlive this.
  Operators(Device device, const Setup& setup, Ranks& ranks, bool wide_indices, bool pairs);

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] bool wide_indices() const { return wide_indices_; }
  /// Whether the populations are laid out for `collide_pairs`.
  [[nodiscard]] bool pairs() const { return pairs_; }

  /// Starts to build a region's or a built-in operator, unless that has been done. All ranks call
  /// it together: the root compiles and broadcasts the binary, and another rank compiles only if
  /// that does not suit its device.
  void prepare(const std::string& name);
  /// Waits for the build that `prepare` started.
  [[nodiscard]] Program program(const std::string& name) const { return programs_.at(name).get(); }

 private:
  [[nodiscard]] Source source(const std::string& name) const;

  Device device_;
  const Setup& setup_;
  Ranks& ranks_;
  bool wide_indices_;
  bool pairs_;
  bool gpu_;  ///< The root's device is one. All ranks must ask for the same source.
  std::map<std::string, std::shared_future<Program>> programs_;
};

}  // namespace kiln::lbm
