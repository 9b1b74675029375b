load("//tools/build:defs.bzl", "madrigal_library", "madrigal_library_alias", "madrigal_loadable_library")

package(default_visibility = ["//:__subpackages__"])

madrigal_loadable_library(
    name = "libibverbs.so.1",
    srcs = glob(["*.cc"]),
    # Open MPI unloads it while its thread runs.
    linkopts = ["-Wl,-z,nodelete"],
    version_script = "libibverbs.map",
    deps = [
        ":headers",
        "//ca/transport/daemon:unsanitized",
    ],
)

madrigal_library_alias(
    name = "libibverbs.so",
    library = ":libibverbs.so.1",
)

filegroup(
    name = "replacement",
    srcs = [
        "libibverbs.so",
        "libibverbs.so.1",
        "//tools/dropin/preload:libmadrigal-preload.so",
    ],
)

madrigal_library(
    name = "headers",
    hdrs = glob(["*.h"]),
    base_deps = [],
    deps = [
        "//third_party:rdma_headers",
        "//tools/dropin/preload:headers",
    ],
)

# The same code for tests to link, so that the sanitizers see it.
madrigal_library(
    name = "verbs",
    testonly = True,
    srcs = glob(["*.cc"], exclude = ["providers.cc"]),
    tags = ["twin"],
    deps = [
        ":headers",
        "//ca/transport/daemon",
    ],
    alwayslink = True,  # Or the real library, which ca/rdma brings, could supply the symbols.
)
