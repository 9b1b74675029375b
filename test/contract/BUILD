load("//tools/build:defs.bzl", "madrigal_test", "madrigal_test_library")

madrigal_test_library(
    name = "contract",
    srcs = ["contract.cc"],
    hdrs = ["contract.h"],
    visibility = ["//test:__subpackages__"],
    deps = ["//:madrigal"],
    alwayslink = True,
)

madrigal_test(
    name = "providers_test",
    srcs = ["providers_test.cc"],
    deps = [
        ":contract",
        "//test/support:served_fabric",
    ],
)
