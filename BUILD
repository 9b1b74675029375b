exports_files([".clang-tidy"])

# The headers that programs may include. Any other header is private, whatever Bazel lets through.
filegroup(
    name = "public_headers",
    srcs = ["//%s:public_headers" % layer for layer in [
        "al",
        "pnp",
        "mad",
        "smi",
        "ca",
    ]],
    visibility = ["//:__subpackages__"],
)

cc_library(
    name = "madrigal",
    visibility = ["//visibility:public"],
    deps = ["//ca"],
)
