load("//tools/build:defs.bzl", "madrigal_test")

madrigal_test(
    name = "twin_test",
    srcs = glob(["*_test.cc"]),
    shard_count = 2,
    deps = [
        "//test/operation:shell",
        "//test/samples",
        "//test/support:fabrics",
    ],
)
