load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library", "madrigal_test")

package(default_visibility = layer_visibility("smi"))

madrigal_library(
    name = "agent",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    deps = ["//mad/perf:agent"],
)

madrigal_test(
    name = "agent_test",
    deps = [
        ":agent",
        "//smi/subnet",
    ],
)
