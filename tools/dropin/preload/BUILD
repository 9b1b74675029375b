load("//tools/build:defs.bzl", "madrigal_library", "madrigal_loadable_library")

package(default_visibility = ["//:__subpackages__"])

madrigal_loadable_library(
    name = "libmadrigal-preload.so",
    srcs = glob(["*.cc"]),
    version_script = "preload.map",
    deps = [":headers"],
)

madrigal_library(
    name = "headers",
    hdrs = glob(["*.h"]),
    base_deps = [],
)
