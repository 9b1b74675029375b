load("//tools/build:defs.bzl", "madrigal_test", "madrigal_test_library")

madrigal_test_library(
    name = "garbage",
    hdrs = ["garbage.h"],
    visibility = ["//test/fuzz:__pkg__"],
    deps = ["//:madrigal"],
)

madrigal_test(
    name = "threads_test",
    srcs = ["threads_test.cc"],
    tags = ["threads"],
    deps = ["//:madrigal"],
)

madrigal_test(
    name = "soak_test",
    srcs = [
        "connections_test.cc",
        "exactly_once_test.cc",
        "faults_test.cc",
        "qps_test.cc",
    ],
    hdrs = ["seeds.h"],
    optimise = True,
    shard_count = 2,
    deps = [
        ":garbage",
        "//test/support:fabrics",
        "//test/support:served_fabric",
        "//test/verbs:rc_end",
    ],
)
