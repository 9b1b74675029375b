load("//tools/build:defs.bzl", "madrigal_library", "madrigal_test")

package(default_testonly = True)

madrigal_library(
    name = "helpers",
    hdrs = ["helpers.h"],
    deps = [
        "//test/support:daemon_process",
        "//third_party:json",
    ],
)

madrigal_test(
    name = "recording_test",
    deps = [
        ":helpers",
        "//test/interop:ibsim",
        "//test/support:sa_helpers",
    ],
)

madrigal_test(
    name = "logs_test",
    deps = [
        ":helpers",
        "//test/interop:opensm",
        "//tools/replay/output",
        "//tools/replay/readers",
    ],
)

madrigal_test(
    name = "exports_test",
    deps = [":helpers"],
)
