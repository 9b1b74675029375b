load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library", "madrigal_test")

package(default_visibility = layer_visibility("smi"))

madrigal_library(
    name = "manager",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    deps = [
        "//mad/sa",
        "//smi/subnet",
    ],
)

madrigal_test(
    name = "sweeper_test",
    deps = [":manager"],
)
