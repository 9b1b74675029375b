load("//tools/build:defs.bzl", "madrigal_binary", "madrigal_library")

package(default_visibility = ["//test:__subpackages__"])

filegroup(
    name = "sources",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
)

filegroup(
    name = "python",
    srcs = glob(["*.py"]),
)

madrigal_library(
    name = "headers",
    hdrs = glob(["*.h"]),
    deps = ["//:madrigal"],
)

[
    madrigal_binary(
        name = source[:-len(".cc")],
        srcs = [source],
        deps = [":headers"],
    )
    for source in glob(
        ["*.cc"],
        exclude = ["planted_faults.cc"],
    )
]

madrigal_binary(
    name = "planted_faults",
    testonly = True,
    srcs = ["planted_faults.cc"],
    deps = [
        "//:madrigal",
        "//third_party:googletest",
        "//third_party:googletest_main",
    ],
)
