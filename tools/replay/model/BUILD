load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library")

package(default_visibility = layer_visibility("tools"))

# test/replay holds the tests of this folder and its neighbours.
madrigal_library(
    name = "model",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = ["//mad/wire"],
)
