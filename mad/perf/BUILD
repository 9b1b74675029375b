load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library")

package(default_visibility = layer_visibility("mad"))

exports_files(["perf_client.h"])

madrigal_library(
    name = "agent",
    srcs = [
        "agent.cc",
        "counters.cc",
    ],
    hdrs = [
        "agent.h",
        "counters.h",
    ],
    deps = ["//mad/wire"],
)

madrigal_library(
    name = "client",
    srcs = ["perf_client.cc"],
    hdrs = ["perf_client.h"],
    deps = ["//mad"],
)
