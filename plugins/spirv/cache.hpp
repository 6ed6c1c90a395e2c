#pragma once

#include <kiln/backend/interfaces.hpp>
#include <string>

#include "vulkan/context.hpp"

namespace kiln::spirv {

/// A program's entry holds validated SPIR-V, keyed by the target, the compiler and the driver.
class Cache final : public backend::Cache {
 public:
  [[nodiscard]] std::string toolchain(backend::Device* device,
                                      std::string_view language) const override;
  [[nodiscard]] std::uint32_t rank(std::string_view device_target,
                                   std::string_view binary_target) const override;
  void check(std::string_view binary) const override;
};

/// The driver's data for one pipeline, as an entry of its own: a pipeline depends on sizes that
/// only a launch gives. The store's checksum guards the payload.
class StoredPipeline {
 public:
  /// Looks in the store. `identity` is all that the pipeline is made from.
  StoredPipeline(const Context& context, std::string_view identity);

  /// To create the pipeline with.
  [[nodiscard]] VkPipelineCache cache() const { return cache_.get(); }
  /// Stores what the driver has put in `cache`, if that is new.
  void save() const;

 private:
  const Context& context_;
  std::string key_;
  std::size_t found_bytes_ = 0;
  Owned<VkPipelineCache> cache_;
};

}  // namespace kiln::spirv
