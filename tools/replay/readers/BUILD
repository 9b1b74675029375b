load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library")

package(default_visibility = layer_visibility("tools"))

madrigal_library(
    name = "readers",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//al:text_file",
        "//ca/replay",
        "//mad/rmpp",
        "//third_party:pcap",
        "//tools/replay/model",
    ],
)
