#include "madrigal/tools/program/json.h"

#include <nlohmann/json.hpp>

namespace madrigal::cli {

using Value = nlohmann::ordered_json;

Json::Json(std::unique_ptr<Value> value) : value_(std::move(value)) {}
Json::Json(bool value) : Json(std::make_unique<Value>(value)) {}
Json::Json(double value) : Json(std::make_unique<Value>(value)) {}
Json::Json(std::string_view value) : Json(std::make_unique<Value>(value)) {}
Json::Json(Json&& other) noexcept = default;
Json& Json::operator=(Json&& other) noexcept = default;
Json::~Json() = default;

Json Json::Unsigned(uint64_t value) { return Json(std::make_unique<Value>(value)); }
Json Json::Null() { return Json(std::make_unique<Value>()); }
Json Json::Object() { return Json(std::make_unique<Value>(Value::value_t::object)); }
Json Json::Array() { return Json(std::make_unique<Value>(Value::value_t::array)); }
Json Json::Parse(std::string_view text) {
  return Json(std::make_unique<Value>(Value::parse(text)));
}

Json& Json::Set(std::string_view key, Json value) & {
  (*value_)[std::string(key)] = std::move(*value.value_);
  return *this;
}

void Json::Append(Json value) { value_->push_back(std::move(*value.value_)); }

std::string Json::Dump(bool indented) const {
  return value_->dump(indented ? 2 : -1, ' ', /*ensure_ascii=*/true,
                      Value::error_handler_t::replace);
}

}  // namespace madrigal::cli
