load("//tools/build:defs.bzl", "madrigal_test")

madrigal_test(
    name = "operation_test",
    srcs = glob(["*_test.cc"]),
    hdrs = glob(["*.h"]),
    shard_count = 2,
    deps = [
        "//test/samples",
        "//test/support:programs",
        "//third_party:json",
    ],
)
