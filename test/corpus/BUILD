load("//tools/build:defs.bzl", "madrigal_test")

madrigal_test(
    name = "topologies_test",
    deps = [
        "//:madrigal",
        "//test/support",
    ],
)
