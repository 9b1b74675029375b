load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library")

package(default_visibility = layer_visibility("ca"))

# test/interop and test/kernel hold its tests, since they need peers.
madrigal_library(
    name = "rdma",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//ca:problem",
        "//mad/wire",
        "//third_party:rdma_core",
    ],
)
