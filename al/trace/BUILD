load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library", "madrigal_test")

package(default_visibility = layer_visibility("al"))

exports_files(["trace.h"])

madrigal_library(
    name = "trace",
    srcs = [
        "file_reader.cc",
        "file_writer.cc",
        "line.cc",
        "ring.cc",
        "trace.cc",
    ],
    hdrs = glob(["*.h"]),
    deps = ["//al:base"],
)

madrigal_test(
    name = "trace_test",
    tags = ["threads"],
    deps = [":trace"],
)
