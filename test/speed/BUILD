load("//tools/build:defs.bzl", "madrigal_binary", "madrigal_library", "madrigal_test", "madrigal_test_library")

package(default_testonly = True)

madrigal_library(
    name = "round_trips",
    hdrs = [
        "rc_writes.h",
        "round_trips.h",
    ],
    deps = ["//:madrigal"],
)

madrigal_binary(
    name = "our_loops",
    srcs = ["our_loops.cc"],
    deps = [":round_trips"],
)

madrigal_binary(
    name = "connections",
    srcs = ["connections.cc"],
    deps = ["//:madrigal"],
)

madrigal_binary(
    name = "read_counters",
    srcs = ["read_counters.cc"],
    deps = ["//:madrigal"],
)

madrigal_binary(
    name = "peer_loops",
    srcs = ["peer_loops.cc"],
    linkopts = ["-ldl"],
    deps = ["//third_party:rdma_core"],
)

madrigal_binary(
    name = "bare_writes",
    srcs = ["bare_writes.cc"],
    deps = ["//third_party:rdma_core"],
)

madrigal_test_library(
    name = "measurements",
    srcs = [
        "bench.cc",
        "table.cc",
        "verbs_rows.cc",
    ],
    hdrs = [
        "table.h",
        "verbs_rows.h",
    ],
    deps = [
        "//test/interop:peers",
        "//test/support:verbs_hosts",
        "//test/watch:scrape",
    ],
)

madrigal_binary(
    name = "bench",
    data = [
        ":bare_writes",
        ":connections",
        ":our_loops",
        ":peer_loops",
        ":read_counters",
        "read_counters.py",
        "//tools/python",
    ],
    deps = [":measurements"],
)

# It replaces operator new, as the sanitizers do.
madrigal_test(
    name = "costs_test",
    srcs = ["costs_test.cc"],
    tags = ["no-sanitizer"],
    deps = [
        ":round_trips",
        "//test/support:programs",
    ],
)
