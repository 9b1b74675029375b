load("//tools/build:defs.bzl", "madrigal_binary", "madrigal_library")

package(default_visibility = ["//test:__subpackages__"])

filegroup(
    name = "sources",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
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
    for source in glob(["*.cc"])
]
