load("//tools/build:defs.bzl", "madrigal_library", "madrigal_test_library")

package(default_visibility = ["//:__subpackages__"])

madrigal_library(
    name = "status_matchers",
    testonly = True,
    hdrs = ["status_matchers.h"],
)

madrigal_library(
    name = "tsan_suppressions",
    testonly = True,
    srcs = ["tsan_suppressions.cc"],
    alwayslink = True,
)

madrigal_test_library(
    name = "testing",
    hdrs = ["fake_provider.h"],
    deps = ["//al/internal"],
)
