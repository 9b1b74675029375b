load("//tools/build:defs.bzl", "madrigal_test", "madrigal_test_library")

package(default_testonly = True)

# test/kernel runs the same tests on the real library and kernel.
madrigal_test_library(
    name = "contract",
    srcs = ["contract.cc"],
    hdrs = ["contract.h"],
    visibility = ["//test:__subpackages__"],
    deps = ["//third_party:rdma_headers"],
    alwayslink = True,
)

madrigal_test(
    name = "replacement_test",
    srcs = [
        "replacement_test.cc",
        "//tools/dropin/umad:tests",
    ],
    linkopts = ["-ldl"],
    tags = ["threads"],
    deps = [
        ":contract",
        "//test/support:served_fabric",
        "//tools/dropin/umad",
    ],
)

sh_test(
    name = "symbols_test",
    srcs = ["symbols_test.sh"],
    args = ["$(location //tools/dropin/umad:libibumad.so.3)"],
    data = ["//tools/dropin/umad:libibumad.so.3"],
    tags = ["no-sanitizer"],
)
