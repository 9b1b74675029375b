load("//tools/build:defs.bzl", "madrigal_test_library")

package(default_visibility = ["//test:__subpackages__"])

madrigal_test_library(
    name = "process",
    srcs = ["process.cc"],
    hdrs = ["process.h"],
    deps = ["//al/base"],
)

# Apart, so that a test which runs neither program need not build them with each sanitizer.
madrigal_test_library(
    name = "programs",
    srcs = ["daemon_process.cc"],
    hdrs = ["daemon_process.h"],
    data = [
        "//tools:madrigal",
        "//tools:madrigald",
    ],
    deps = [":process"],
)

madrigal_test_library(
    name = "fabrics",
    hdrs = [
        "sa_helpers.h",
        "tapped_fabric.h",
    ],
    deps = ["//:madrigal"],
)

madrigal_test_library(
    name = "served_fabric",
    hdrs = ["served_fabric.h"],
    deps = [
        ":fabrics",
        ":process",
        "//ca/server",
    ],
)

madrigal_test_library(
    name = "verbs_hosts",
    srcs = ["verbs_hosts.cc"],
    hdrs = ["verbs_hosts.h"],
    deps = [":programs"],
)
