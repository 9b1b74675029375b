load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library", "madrigal_test")

package(default_visibility = layer_visibility("smi"))

madrigal_library(
    name = "directed",
    srcs = ["hop_rules.cc"],
    hdrs = ["hop_rules.h"],
    deps = ["//mad/wire"],
)

madrigal_test(
    name = "hop_rules_test",
    deps = [":directed"],
)
