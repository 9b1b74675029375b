#include "madrigal/tools/daemon/metrics/page.h"

#include <absl/strings/str_replace.h>

#include "madrigal/al/base/text.h"

namespace madrigal::daemon {

std::string LabelText(const std::string& text) {
  return absl::StrReplaceAll(internal::CleanDescription(text), {{"\\", "\\\\"}, {"\"", "\\\""}});
}

void Page::AddFamily(std::string_view name, std::string_view type, std::string_view help,
                     WriteSome write_some) {
  families_.push_back(
      {fmt::format("madrigal_{}", name),
       fmt::format("# HELP madrigal_{0} {1}\n# TYPE madrigal_{0} {2}\n", name, help, type),
       std::move(write_some)});
}

bool Page::Continue(std::string& text, size_t size) {
  while (family_ < families_.size() && text.size() < size) {
    Family& family = families_[family_];
    text += std::exchange(family.heading, {});
    Samples samples(family.name, text);
    if (!family.write_some(samples)) ++family_;
  }
  return family_ < families_.size();
}

}  // namespace madrigal::daemon
