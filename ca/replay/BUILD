load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library")

package(default_visibility = layer_visibility("ca"))

# test/replay holds its tests, since they need a fabric to record.
madrigal_library(
    name = "replay",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//al/trace",
        "//ca:port",
    ],
)
