load("//tools/build:defs.bzl", "madrigal_binary", "madrigal_library", "madrigal_test")

package(default_testonly = True)

madrigal_library(
    name = "targets",
    srcs = [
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
    data = glob(["seeds/*"]),
    deps = [
        "//al/testing:fake_provider",
        "//pnp",
        "//smi/subnet/check",
        "//smi/subnet/graph",
        "//test/soak:garbage",
        "//test/support:process",
        "//test/support:sa_helpers",
        "//test/support:tapped_fabric",
        "//third_party:googletest",
        "//tools/daemon/server",
        "//tools/replay/output",
        "//tools/replay/readers",
    ],
)

madrigal_test(
    name = "seeded_test",
    deps = [":targets"],
)

# A library, so that every build compiles it, though only clang can link the fuzzer.
madrigal_library(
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
