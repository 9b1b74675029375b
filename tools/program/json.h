// A JSON value. It hides the JSON library, which takes long to compile, from every other file.
#pragma once

#include <concepts>
#include <memory>
#include <string>

#include <nlohmann/json_fwd.hpp>

namespace madrigal::cli {

class Json {
 public:
  // NOLINTBEGIN(google-explicit-constructor): values convert as they are written.
  Json(bool value);
  Json(double value);
  Json(std::string_view value);
  Json(const std::string& value) : Json(std::string_view(value)) {}
  Json(const char* value) : Json(std::string_view(value)) {}
  template <std::integral Number>
  Json(Number value) : Json(Unsigned(static_cast<uint64_t>(value))) {}
  // NOLINTEND(google-explicit-constructor)
  Json(Json&& other) noexcept;
  Json& operator=(Json&& other) noexcept;
  ~Json();

  static Json Null();
  static Json Object();
  static Json Array();
  // `text` must be JSON.
  static Json Parse(std::string_view text);

  // Keys keep their order.
  Json& Set(std::string_view key, Json value) &;
  Json&& Set(std::string_view key, Json value) && { return std::move(Set(key, std::move(value))); }
  void Append(Json value);

  // Plain ASCII. Bytes that are not UTF-8 become U+FFFD.
  std::string Dump(bool indented = true) const;

 private:
  explicit Json(std::unique_ptr<nlohmann::ordered_json> value);
  static Json Unsigned(uint64_t value);

  std::unique_ptr<nlohmann::ordered_json> value_;
};

}  // namespace madrigal::cli
