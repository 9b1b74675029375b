load("//tools/build:defs.bzl", "layer_visibility", "madrigal_binary")

package(default_visibility = layer_visibility("tools"))

madrigal_binary(
    name = "madrigal",
    srcs = ["//tools/cli:main.cc"],
    deps = ["//tools/cli"],
)
