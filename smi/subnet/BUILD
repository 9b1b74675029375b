load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library", "madrigal_test")

package(default_visibility = layer_visibility("smi"))

exports_files(["subnet_map.h"])

madrigal_library(
    name = "subnet",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    deps = [
        "//al:text_file",
        "//smi/agent",
    ],
)

madrigal_test(
    name = "topology_file_test",
    deps = [":subnet"],
)
