load("//tools/build:defs.bzl", "layer_visibility", "madrigal_binary", "madrigal_library")

package(default_visibility = layer_visibility("tools"))

madrigal_library(
    name = "version",
    hdrs = ["version.h"],
)

madrigal_binary(
    name = "madrigal",
    srcs = ["//tools/cli:main.cc"],
    data = ["//tools/umad:libibumad.so.3"],
    deps = ["//tools/cli/survey"],
)

madrigal_binary(
    name = "madrigald",
    srcs = ["//tools/daemon:main.cc"],
    deps = [
        "//tools/cli:framework",
        "//tools/daemon",
        "//tools/daemon/metrics",
    ],
)
