load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library")

package(default_visibility = layer_visibility("tools"))

exports_files(["main.cc"])

# What any program needs to parse its command line, open its fabric and print its result.
FRAMEWORK = [
    "arguments",
    "help",
    "invocation",
    "json",
    "output_file",
    "progress",
    "run",
    "signals",
    "utc",
]

madrigal_library(
    name = "framework",
    srcs = [part + ".cc" for part in FRAMEWORK],
    hdrs = [part + ".h" for part in FRAMEWORK + ["command"]],
    deps = [
        "//ca",
        "//third_party:json",
        "//tools:version",
    ],
)

madrigal_library(
    name = "field_text",
    srcs = ["field_text.cc"],
    hdrs = ["field_text.h"],
    deps = ["//mad/wire"],
)

ELSEWHERE = [part + ".*" for part in FRAMEWORK + [
    "command",
    "field_text",
    "main",
]]

madrigal_library(
    name = "cli",
    srcs = glob(
        ["*.cc"],
        exclude = ELSEWHERE,
    ),
    hdrs = glob(
        ["*.h"],
        exclude = ELSEWHERE,
    ),
    deps = [
        ":field_text",
        ":framework",
        "//mad/perf:agent",
        "//tools/daemon/server",
        "//tools/replay/output",
        "//tools/replay/readers",
    ],
)
