#pragma once

#include <kiln/backend/interfaces.hpp>

#include "api.hpp"

namespace kiln::opencl {

class Event final : public backend::Event {
 public:
  explicit Event(Unique<cl_event> event) : event_(std::move(event)) {}

  [[nodiscard]] cl_event get() const { return event_.get(); }

  void wait() override;
  bool done() override;
  std::int64_t nanoseconds_since(backend::Event& earlier) override;

 private:
  [[nodiscard]] cl_ulong end_time() const;

  Unique<cl_event> event_;
};

}  // namespace kiln::opencl
