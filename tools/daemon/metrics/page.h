// A page in Prometheus's text format, which is written a piece at a time as it is sent.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <fmt/format.h>

namespace madrigal::daemon {

// Writes the samples of one family.
class Samples {
 public:
  Samples(std::string_view name, std::string& text) : name_(name), text_(text) {}

  template <typename Number>
  void Add(std::string_view labels, Number value, std::string_view suffix = "") {
    text_.append(name_).append(suffix);
    if (!labels.empty()) text_.append(1, '{').append(labels).append(1, '}');
    text_.append(1, ' ').append(fmt::to_string(value)).append(1, '\n');
  }

 private:
  const std::string_view name_;
  std::string& text_;
};

// A label's value from any bytes. It must be UTF-8, and ends up in alerts and dashboards.
std::string LabelText(const std::string& text);

class Page {
 public:
  // Writes a few of a family's samples, and returns whether any are left.
  using WriteSome = std::function<bool(Samples& samples)>;

  // `name` is without "madrigal_".
  void AddFamily(std::string_view name, std::string_view type, std::string_view help,
                 WriteSome write_some);

  // Appends until `text` has `size` bytes or a few more. Returns false once the page is at its end.
  bool Continue(std::string& text, size_t size);

 private:
  struct Family {
    std::string name;
    std::string heading;
    WriteSome write_some;
  };

  std::vector<Family> families_;
  size_t family_ = 0;
};

}  // namespace madrigal::daemon
