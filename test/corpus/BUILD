load("//tools/build:defs.bzl", "madrigal_test")

madrigal_test(
    name = "topologies_test",
    deps = [
        "//:madrigal",
        "//test/support",
    ],
)

madrigal_test(
    name = "captures_test",
    deps = [
        "//mad/rmpp",
        "//test/support",
    ],
)
