load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library")

package(default_visibility = layer_visibility("tools"))

madrigal_library(
    name = "survey",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//smi/subnet/graph",
        "//tools/cli",
    ],
)
