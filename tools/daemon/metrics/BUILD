load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library")

package(default_visibility = layer_visibility("tools"))

exports_files(["alerts.yml"])

madrigal_library(
    name = "metrics",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//ca",
        "//smi/subnet/monitor",
        "//third_party:httplib",
    ],
)
