load("//tools/build:defs.bzl", "madrigal_test", "madrigal_test_library")

madrigal_test_library(
    name = "shell",
    hdrs = [
        "each_command.h",
        "shell.h",
    ],
    visibility = ["//test:__subpackages__"],
    deps = ["//test/support:programs"],
)

madrigal_test(
    name = "operation_test",
    srcs = glob(["*_test.cc"]),
    hdrs = ["stalled_pipe.h"],
    shard_count = 2,
    deps = [
        ":shell",
        "//test/samples",
        "//third_party:json",
    ],
)
