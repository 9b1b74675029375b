load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library")

package(default_visibility = layer_visibility("tools"))

exports_files(["main.cc"])

FIELD_TEXT = [
    "field_text.cc",
    "field_text.h",
]

madrigal_library(
    name = "field_text",
    srcs = ["field_text.cc"],
    hdrs = ["field_text.h"],
    deps = ["//mad/wire"],
)

madrigal_library(
    name = "cli",
    srcs = glob(
        ["*.cc"],
        exclude = FIELD_TEXT + ["main.cc"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = FIELD_TEXT,
    ),
    deps = [
        ":field_text",
        "//ca",
        "//mad/perf:agent",
        "//third_party:json",
    ],
)
