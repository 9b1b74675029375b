load("//tools/build:defs.bzl", "madrigal_library", "madrigal_test")

madrigal_library(
    name = "garbage",
    testonly = True,
    hdrs = ["garbage.h"],
    visibility = ["//test/fuzz:__pkg__"],
    deps = ["//:madrigal"],
)

madrigal_test(
    name = "exactly_once_test",
    optimise = True,
    deps = ["//:madrigal"],
)

madrigal_test(
    name = "threads_test",
    tags = ["threads"],
    deps = ["//:madrigal"],
)

madrigal_test(
    name = "faults_test",
    optimise = True,
    deps = [
        ":garbage",
        "//test/support:sa_helpers",
    ],
)
