load("//tools/build:defs.bzl", "madrigal_binary", "madrigal_test", "madrigal_test_library")

package(default_testonly = True)

madrigal_test_library(
    name = "targets",
    srcs = [
        "burst_target.cc",
        "cm_target.cc",
        "file_targets.cc",
        "log_targets.cc",
        "mad_targets.cc",
        "socket_target.cc",
        "support.cc",
    ],
    hdrs = [
        "support.h",
        "targets.h",
    ],
    data = glob(["found/*"]),
    deps = [
        "//al/testing",
        "//ca/server",
        "//smi/subnet/graph",
        "//test/samples",
        "//test/soak:garbage",
        "//test/support:fabrics",
        "//test/support:process",
        "//tools/program",
        "//tools/replay/output",
    ],
)

madrigal_test(
    name = "seeded_test",
    srcs = ["seeded_test.cc"],
    deps = [":targets"],
)

# A library, so that test/run compiles it and CI lints it, though only clang can link the fuzzer.
madrigal_test_library(
    name = "entry_points",
    srcs = ["fuzzer.cc"],
    deps = [":targets"],
    alwayslink = True,
)

madrigal_binary(
    name = "fuzzer",
    linkopts = ["-fsanitize=fuzzer"],
    tags = ["manual"],
    deps = [":entry_points"],
)
