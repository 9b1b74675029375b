load("//tools/build:defs.bzl", "madrigal_test")

madrigal_test(
    name = "cli_test",
    data = [
        "//docs:library.md",
        "//docs/examples:poll_counters",
        "//docs/examples:sources",
        "//docs/examples:query",
        "//docs/examples:vendor_echo",
    ],
    deps = [
        "//test/support:daemon_process",
        "//third_party:json",
    ],
)

madrigal_test(
    name = "limits_test",
    tags = ["no-sanitizer"],  # A sanitizer needs more address space than the caps.
    deps = [
        "//test/support:daemon_process",
    ],
)

sh_test(
    name = "public_headers_test",
    srcs = ["public_headers_test.sh"],
    args = [
        "$(locations //:public_headers)",
        "$(locations //docs/examples:sources)",
        "$(locations //test/compatibility:programs)",
    ],
    data = [
        "//:public_headers",
        "//docs/examples:sources",
        "//test/compatibility:programs",
    ],
    tags = ["no-sanitizer"],
)

madrigal_test(
    name = "embedded_test",
    srcs = [
        "embedded_sa_test.cc",
        "embedded_traffic_test.cc",
        "failover_test.cc",
    ],
    deps = ["//test/support:sa_helpers"],
)
