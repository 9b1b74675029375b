load("//tools/build:defs.bzl", "madrigal_test")

madrigal_test(
    name = "library_test",
    srcs = [
        "blame_test.cc",
        "check_test.cc",
        "counters_test.cc",
        "discovery_test.cc",
        "events_test.cc",
        "monitor_test.cc",
        "notes_test.cc",
    ],
    hdrs = ["check_fixture.h"],
    tags = ["optimised"],
    deps = [
        "//ca/monitor",
        "//smi/subnet/check",
        "//smi/subnet/monitor",
        "//test/support:fabrics",
        "//tools/daemon/metrics",
    ],
)

madrigal_test(
    name = "commands_test",
    srcs = [
        "commands_test.cc",
        "cut_off_test.cc",
        "picture_test.cc",
    ],
    deps = [
        "//ca/monitor",
        "//test/support:programs",
        "//test/support:served_fabric",
        "//third_party:json",
        "//tools/daemon/metrics",
    ],
)

madrigal_test(
    name = "loss_test",
    srcs = ["loss_test.cc"],
    tags = ["optimised"],
    deps = [
        "//test/support:programs",
        "//third_party:json",
    ],
)
