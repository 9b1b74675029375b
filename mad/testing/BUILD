load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library")

package(
    default_testonly = True,
    default_visibility = layer_visibility("mad"),
)

madrigal_library(
    name = "service_fixture",
    hdrs = ["service_fixture.h"],
    deps = [
        "//al/testing:fake_provider",
        "//al/testing:status_matchers",
        "//mad",
    ],
)
