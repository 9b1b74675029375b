load("//tools/build:defs.bzl", "madrigal_test_library")

madrigal_test_library(
    name = "testing",
    hdrs = ["service_fixture.h"],
    visibility = ["//:__subpackages__"],
    deps = [
        "//al/testing",
        "//mad/internal",
    ],
)
