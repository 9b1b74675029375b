load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library")

package(default_visibility = layer_visibility("smi"))

madrigal_library(
    name = "check",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = ["//smi/subnet/sweep"],
)
