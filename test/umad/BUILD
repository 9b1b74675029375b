load("//tools/build:defs.bzl", "madrigal_library", "madrigal_test")

package(default_testonly = True)

# test/kernel runs the same tests on the real library and kernel.
madrigal_library(
    name = "contract",
    srcs = ["contract.cc"],
    hdrs = ["contract.h"],
    visibility = ["//test:__subpackages__"],
    alwayslink = True,
)

madrigal_test(
    name = "replacement_test",
    deps = [
        ":contract",
        "//test/support:served_fabric",
        "//tools/umad",
    ],
)

sh_test(
    name = "symbols_test",
    srcs = ["symbols_test.sh"],
    args = ["$(location //tools/umad:libibumad.so.3)"],
    data = ["//tools/umad:libibumad.so.3"],
)
