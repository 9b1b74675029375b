load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library", "madrigal_test")

package(default_visibility = layer_visibility("mad"))

filegroup(
    name = "public_headers",
    srcs = glob(["*.h"]) + [
        "//mad/perf:perf_client.h",
        "//mad/rmpp:options.h",
        "//mad/sa:public_headers",
        "//mad/wire:public_headers",
    ],
)

madrigal_library(
    name = "mad",
    srcs = glob(
        ["**/*.cc"],
        exclude = ["**/*_test.cc"],
    ),
    hdrs = glob(["**/*.h"]),
    deps = [
        "//al",
        "//mad/rmpp",
        "//mad/wire",
    ],
)

madrigal_test(
    name = "mad_test",
    srcs = glob(["*_test.cc"]),
    deps = ["//mad/testing:service_fixture"],
)
