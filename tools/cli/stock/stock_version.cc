#include "madrigal/tools/cli/stock/stock_version.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"

namespace madrigal::cli {

absl::StatusOr<StockVersion> StockVersion::Of(const Arguments& arguments) {
  const char* variable = std::getenv("MADRIGAL_STOCK_VERSION");
  const std::optional<std::string> option = arguments.Value(kStockVersionOption.name);
  if (!option && (variable == nullptr || *variable == '\0')) return StockVersion();
  const std::string text = option ? *option : variable;
  if (const std::optional<uint64_t> number = ParseCNumber(text)) return StockVersion{*number};
  return UsageError(fmt::format("{} needs a release of rdma-core, such as 65, not {}",
                                option ? "--stock-version" : "MADRIGAL_STOCK_VERSION",
                                internal::Quoted(text)));
}

}  // namespace madrigal::cli
