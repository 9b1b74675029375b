load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library", "madrigal_test")

package(default_visibility = layer_visibility("al"))

filegroup(
    name = "public_headers",
    srcs = glob(["*.h"]) + ["//al/trace:trace.h"],
)

madrigal_library(
    name = "base",
    srcs = [
        "internal/input_file.cc",
        "internal/status.cc",
        "internal/text.cc",
        "types.cc",
    ],
    hdrs = [
        "ca_attributes.h",
        "internal/codec.h",
        "internal/descriptor.h",
        "internal/input_file.h",
        "internal/list.h",
        "internal/scanner.h",
        "internal/status.h",
        "internal/text.h",
        "types.h",
    ],
)

madrigal_library(
    name = "text_file",
    srcs = ["internal/text_file.cc"],
    hdrs = ["internal/text_file.h"],
    deps = [":base"],
)

madrigal_library(
    name = "loop",
    srcs = [
        "internal/agenda.cc",
        "internal/event_loop.cc",
        "internal/poller.cc",
        "loop.cc",
    ],
    hdrs = [
        "internal/agenda.h",
        "internal/event_loop.h",
        "internal/poller.h",
        "loop.h",
    ],
    deps = [
        ":base",
        "//al/trace",
    ],
)

madrigal_library(
    name = "al",
    srcs = [
        "al.cc",
        "handle.cc",
        "internal/object.cc",
        "internal/tree.cc",
    ],
    hdrs = [
        "al.h",
        "handle.h",
        "internal/access.h",
        "internal/object.h",
        "internal/provider.h",
        "internal/tree.h",
    ],
    deps = [":loop"],
)

madrigal_test(
    name = "al_test",
    deps = ["//al/testing:fake_provider"],
)

madrigal_test(
    name = "loop_test",
    tags = ["threads"],
    deps = [":loop"],
)

madrigal_test(
    name = "text_file_test",
    srcs = ["internal/text_file_test.cc"],
    deps = [":text_file"],
)
