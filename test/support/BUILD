load("//tools/build:defs.bzl", "madrigal_library")

package(
    default_testonly = True,
    default_visibility = ["//test:__subpackages__"],
)

madrigal_library(
    name = "support",
    srcs = ["process.cc"],
    hdrs = ["process.h"],
    data = ["//tools:madrigal"],
    deps = ["//al:base"],
)

madrigal_library(
    name = "sa_helpers",
    hdrs = ["sa_helpers.h"],
    deps = [
        "//:madrigal",
        "//al/testing:status_matchers",
    ],
)

madrigal_library(
    name = "daemon_process",
    srcs = ["daemon_process.cc"],
    hdrs = ["daemon_process.h"],
    data = ["//tools:madrigald"],
    deps = [":support"],
)

madrigal_library(
    name = "served_fabric",
    hdrs = ["served_fabric.h"],
    deps = [
        ":support",
        "//al/testing:status_matchers",
        "//tools/daemon/server",
    ],
)
