load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library", "madrigal_test")

package(default_visibility = layer_visibility("ca"))

# Headers alone, so that the libibumad replacement needs no other library.
PROTOCOL = [
    "ping.h",
    "protocol.h",
    "shared_rings.h",
    "socket_path.h",
    "spin.h",
]

madrigal_library(
    name = "protocol",
    hdrs = PROTOCOL,
    deps = ["//ca:port"],
)

madrigal_library(
    name = "remote",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = PROTOCOL,
    ),
    deps = [":protocol"],
)

madrigal_test(
    name = "protocol_test",
    deps = [":remote"],
)
