load("//tools/build:defs.bzl", "madrigal_test_library")

madrigal_test_library(
    name = "samples",
    hdrs = ["samples.h"],
    data = glob(["*/*"]),
    visibility = ["//test:__subpackages__"],
    deps = ["//test/support:process"],
)
