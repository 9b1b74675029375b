load("//tools/build:defs.bzl", "madrigal_library")

package(
    default_testonly = True,
    default_visibility = ["//test:__subpackages__"],
)

madrigal_library(
    name = "process",
    srcs = ["process.cc"],
    hdrs = ["process.h"],
    deps = ["//al:base"],
)

# Apart, so that a test which does not run the command need not build it with each sanitizer.
madrigal_library(
    name = "support",
    data = ["//tools:madrigal"],
    deps = [":process"],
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
        ":process",
        "//al/testing:status_matchers",
        "//tools/daemon/server",
    ],
)

madrigal_library(
    name = "tapped_fabric",
    hdrs = ["tapped_fabric.h"],
    deps = [
        "//:madrigal",
        "//al/testing:status_matchers",
    ],
)
