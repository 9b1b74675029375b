load("//tools/build:defs.bzl", "madrigal_test")

madrigal_test(
    name = "exactly_once_test",
    optimise = True,
    deps = ["//:madrigal"],
)

madrigal_test(
    name = "threads_test",
    tags = ["threads"],
    deps = ["//:madrigal"],
)

madrigal_test(
    name = "faults_test",
    srcs = [
        "faults_test.cc",
        "garbage.h",
    ],
    optimise = True,
    deps = [
        "//al",
        "//test/support:sa_helpers",
    ],
)
