load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library", "madrigal_test")

package(default_visibility = layer_visibility("mad"))

exports_files(["options.h"])

madrigal_library(
    name = "rmpp",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    deps = ["//mad/wire"],
)

madrigal_test(
    name = "engines_test",
    deps = [":rmpp"],
)
