load("//tools/build:defs.bzl", "madrigal_binary", "madrigal_library", "madrigal_test")

package(default_testonly = True)

madrigal_library(
    name = "round_trips",
    hdrs = ["round_trips.h"],
    deps = ["//:madrigal"],
)

madrigal_binary(
    name = "our_loops",
    srcs = ["our_loops.cc"],
    deps = [":round_trips"],
)

madrigal_binary(
    name = "peer_loops",
    srcs = ["peer_loops.cc"],
    deps = ["//third_party:rdma_core"],
)

madrigal_library(
    name = "table",
    srcs = ["table.cc"],
    hdrs = ["table.h"],
    deps = ["//test/interop:ibsim"],
)

madrigal_binary(
    name = "bench",
    srcs = ["bench.cc"],
    data = [
        ":our_loops",
        ":peer_loops",
    ],
    deps = [
        ":table",
        "//third_party:googletest",
    ],
)

# It replaces operator new, as the sanitizers do.
madrigal_test(
    name = "costs_test",
    tags = ["no-sanitizer"],
    deps = [":round_trips"],
)
