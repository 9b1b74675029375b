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
