load("//tools/build:defs.bzl", "madrigal_test")

madrigal_test(
    name = "operation_test",
    srcs = glob(["*_test.cc"]),
    hdrs = ["shell.h"],
    deps = [
        "//test/support:programs",
        "//third_party:json",
    ],
)
