load("//tools/build:defs.bzl", "madrigal_library")

package(
    default_testonly = True,
    default_visibility = ["//:__subpackages__"],
)

madrigal_library(
    name = "status_matchers",
    hdrs = ["status_matchers.h"],
)

madrigal_library(
    name = "fake_provider",
    hdrs = ["fake_provider.h"],
    deps = ["//al"],
)
