load("//tools/build:defs.bzl", "madrigal_library", "madrigal_test")

madrigal_library(
    name = "tapped_fabric",
    testonly = True,
    hdrs = ["tapped_fabric.h"],
    deps = [
        "//:madrigal",
        "//al/testing:status_matchers",
    ],
)

madrigal_test(
    name = "library_test",
    srcs = [
        "check_test.cc",
        "discovery_test.cc",
        "monitor_test.cc",
    ],
    deps = [
        ":tapped_fabric",
        "//smi/subnet/check",
        "//smi/subnet/monitor",
    ],
)

madrigal_test(
    name = "commands_test",
    data = ["//tools/daemon/metrics:alerts.yml"],
    srcs = [
        "commands_test.cc",
        "metrics_test.cc",
    ],
    deps = [
        "//test/support:daemon_process",
        "//test/support:served_fabric",
        "//third_party:httplib",
        "//third_party:json",
        "//tools/daemon/metrics",
    ],
)
