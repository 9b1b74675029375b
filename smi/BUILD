load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library", "madrigal_test")

package(default_visibility = layer_visibility("smi"))

filegroup(
    name = "public_headers",
    srcs = glob(["*.h"]) + ["//smi/subnet:subnet_map.h"],
)

madrigal_library(
    name = "smi",
    srcs = glob(
        ["**/*.cc"],
        exclude = ["**/*_test.cc"],
    ),
    hdrs = glob(["**/*.h"]),
    deps = [
        "//al:text_file",
        "//mad",
        "//smi/directed",
    ],
)

madrigal_test(
    name = "special_qp_test",
    deps = [
        ":smi",
        "//mad/testing:service_fixture",
    ],
)
