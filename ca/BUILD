load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library", "madrigal_test")

package(default_visibility = layer_visibility("ca"))

filegroup(
    name = "public_headers",
    srcs = glob(["*.h"]),
)

madrigal_library(
    name = "problem",
    srcs = ["internal/problem.cc"],
    hdrs = ["internal/problem.h"],
    deps = ["//al:base"],
)

madrigal_library(
    name = "port",
    srcs = [
        "internal/choose_port.cc",
        "port.cc",
    ],
    hdrs = [
        "internal/choose_port.h",
        "internal/encodings.h",
        "internal/fabric_change.h",
        "internal/port_rank.h",
        "port.h",
        "simulation.h",
    ],
    deps = [
        ":problem",
        "//mad/perf:client",
        "//mad/sa",
        "//smi",
        "//smi/subnet/sweep",
    ],
)

madrigal_library(
    name = "ca",
    srcs = [
        "fabric.cc",
        "simulation.cc",
    ],
    hdrs = [
        "fabric.h",
        "internal/fabric_access.h",
    ],
    deps = [
        "//ca/rdma",
        "//ca/remote",
        "//ca/replay",
        "//ca/sim",
    ],
)

madrigal_test(
    name = "fabric_test",
    deps = [":ca"],
)
