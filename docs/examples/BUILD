load("//tools/build:defs.bzl", "madrigal_binary")

package(default_visibility = ["//test:__subpackages__"])

filegroup(
    name = "sources",
    srcs = glob(["*.cc"]),
)

[
    madrigal_binary(
        name = source[:-len(".cc")],
        srcs = [source],
        deps = ["//:madrigal"],
    )
    for source in glob(["*.cc"])
]
