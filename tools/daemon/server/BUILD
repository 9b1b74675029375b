load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library")

package(default_visibility = layer_visibility("tools"))

# test/daemon holds its tests, since they need a client.
madrigal_library(
    name = "server",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//ca",
        "//tools:version",
    ],
)
