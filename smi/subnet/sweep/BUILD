load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library")

package(default_visibility = layer_visibility("smi"))

madrigal_library(
    name = "sweep",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//mad/perf:agent",
        "//smi",
        "//smi/subnet",
    ],
)
