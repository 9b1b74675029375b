load("//tools/build:defs.bzl", "madrigal_test")

madrigal_test(
    name = "library_test",
    srcs = glob(["*_test.cc"]),
    hdrs = ["demo.h"],
    deps = [
        "//:madrigal",
        "//test/support:programs",
        "//third_party:json",
    ],
)
