load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library", "madrigal_test")

package(default_visibility = layer_visibility("mad"))

filegroup(
    name = "public_headers",
    srcs = glob(["*.h"]),
)

madrigal_library(
    name = "sa",
    srcs = glob(
        ["**/*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["**/*.h"]),
    deps = [
        "//mad",
        "//pnp",
    ],
)

madrigal_test(
    name = "sa_client_test",
    deps = [
        ":sa",
        "//mad/testing:service_fixture",
    ],
)
