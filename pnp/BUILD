load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library", "madrigal_test")

package(default_visibility = layer_visibility("pnp"))

filegroup(
    name = "public_headers",
    srcs = ["pnp.h"],
)

madrigal_library(
    name = "pnp",
    srcs = glob(
        ["**/*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["**/*.h"]),
    deps = ["//al"],
)

madrigal_test(
    name = "pnp_test",
    deps = [
        ":pnp",
        "//al/testing:fake_provider",
    ],
)
