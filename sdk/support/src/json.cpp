#include <cmath>
#include <kiln/support/json.hpp>
#include <nlohmann/json.hpp>

namespace kiln::support {

struct Json::Value {
  nlohmann::ordered_json json;
};

Json::Json() : value_(std::make_unique<Value>()) {}
Json::Json(std::string_view text) : Json() { value_->json = text; }
Json::Json(bool value) : Json() { value_->json = value; }
Json::Json(std::int64_t number) : Json() { value_->json = number; }
Json::Json(std::uint64_t number) : Json() { value_->json = number; }

Json::Json(double number) : Json() {
  if (std::isfinite(number)) {
    value_->json = number;
  } else if (std::isnan(number)) {
    value_->json = "nan";
  } else {
    value_->json = number > 0 ? "inf" : "-inf";
  }
}

Json::Json(const Json& other) : Json() { value_->json = other.value_->json; }
Json::Json(Json&& other) noexcept = default;
Json::~Json() = default;

Json& Json::operator=(Json other) noexcept {
  value_.swap(other.value_);
  return *this;
}

Json Json::array() {
  Json result;
  result.value_->json = nlohmann::ordered_json::array();
  return result;
}

Json Json::object(Members members) {
  Json result;
  result.value_->json = nlohmann::ordered_json::object();
  result.set(members);
  return result;
}

Json& Json::push(Json item) {
  value_->json.push_back(std::move(item.value_->json));
  return *this;
}

Json& Json::set(std::string_view key, Json value) {
  value_->json[std::string(key)] = std::move(value.value_->json);
  return *this;
}

Json& Json::set(Members members) {
  for (const auto& [key, value] : members) set(key, value);
  return *this;
}

std::string Json::dump() const {
  return value_->json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace kiln::support
