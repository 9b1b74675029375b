load("//tools/build:defs.bzl", "madrigal_test")

madrigal_test(
    name = "library_test",
    srcs = [
        "calls_test.cc",
        "growth_test.cc",
        "library_test.cc",
        "relay.cc",
        "restart_test.cc",
    ],
    hdrs = [
        "raw_client.h",
        "relay.h",
    ],
    tags = ["threads"],
    deps = ["//test/support:served_fabric"],
)

madrigal_test(
    name = "daemon_test",
    srcs = [
        "guards_test.cc",
        "programs_test.cc",
        "rings_test.cc",
    ],
    hdrs = ["raw_client.h"],
    deps = [
        "//test/support:programs",
        "//test/support:served_fabric",
        "//third_party:json",
    ],
)
