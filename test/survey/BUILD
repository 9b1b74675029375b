load("//tools/build:defs.bzl", "madrigal_test")

madrigal_test(
    name = "library_test",
    srcs = [
        "check_test.cc",
        "discovery_test.cc",
        "monitor_test.cc",
    ],
    deps = [
        "//smi/subnet/check",
        "//smi/subnet/monitor",
        "//test/support:fabrics",
    ],
)

madrigal_test(
    name = "commands_test",
    srcs = [
        "commands_test.cc",
        "metrics_test.cc",
    ],
    data = ["//tools/daemon/metrics:alerts.yml"],
    deps = [
        "//test/support:programs",
        "//test/support:served_fabric",
        "//third_party:httplib",
        "//third_party:json",
        "//tools/daemon/metrics",
    ],
)
