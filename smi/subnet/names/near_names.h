// What a name that fits nothing may have been meant to be.
#pragma once

#include <string>
#include <vector>

namespace madrigal::internal {

// Up to three of `known`, the nearest first, that differ from `name` by a slip or contain it.
std::vector<std::string_view> NearNames(std::string_view name,
                                        const std::vector<std::string_view>& known);

}  // namespace madrigal::internal
