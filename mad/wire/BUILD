load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library", "madrigal_test")

package(default_visibility = layer_visibility("mad"))

PRIVATE_HEADERS = [
    "describe.h",
    "keys.h",
    "link_codes.h",
    "rules.h",
]

filegroup(
    name = "public_headers",
    srcs = glob(
        ["*.h"],
        exclude = PRIVATE_HEADERS,
    ),
)

madrigal_library(
    name = "wire",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    deps = ["//al"],
)

madrigal_test(
    name = "wire_test",
    deps = [":wire"],
)
