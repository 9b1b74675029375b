load("//tools/build:defs.bzl", "madrigal_test")

madrigal_test(
    name = "library_test",
    tags = ["threads"],
    deps = [
        "//test/support:sa_helpers",
        "//test/support:served_fabric",
    ],
)

madrigal_test(
    name = "guards_test",
    srcs = [
        "guards_test.cc",
        "raw_client.h",
        "rings_test.cc",
    ],
    deps = [
        "//test/support:daemon_process",
        "//test/support:sa_helpers",
        "//test/support:served_fabric",
    ],
)

madrigal_test(
    name = "programs_test",
    deps = [
        "//ca/remote:protocol",
        "//test/support:daemon_process",
        "//third_party:json",
    ],
)
