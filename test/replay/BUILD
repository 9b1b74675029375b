load("//tools/build:defs.bzl", "madrigal_test")

madrigal_test(
    name = "replay_test",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    shard_count = 3,
    deps = [
        "//test/interop:peers",
        "//test/samples",
        "//test/support:fabrics",
        "//third_party:json",
        "//tools/replay/output",
        "//tools/replay/readers",
    ],
)
