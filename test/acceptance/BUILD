load("//tools/build:defs.bzl", "madrigal_test")

madrigal_test(
    name = "acceptance_test",
    srcs = glob(["*_test.cc"]),
    tags = ["optimised"],
    deps = [
        "//:madrigal",
        "//test/interop:peers",
        "//test/operation:shell",
        "//test/samples",
        "//third_party:json",
    ],
)
