load("//tools/build:defs.bzl", "madrigal_library", "madrigal_library_alias", "madrigal_loadable_library")

package(default_visibility = ["//:__subpackages__"])

# It is linked against the system's libibverbs, and runs on the replacement of the same name.
madrigal_loadable_library(
    name = "librdmacm.so.1",
    srcs = glob(["*.cc"]),
    linkopts = ["-Wl,-z,nodelete"],  # Its thread runs for as long as the process does.
    version_script = "librdmacm.map",
    deps = [
        ":headers",
        "//ca/protocol:unsanitized",
        "//third_party:abseil_headers",
        "//third_party:rdma_core",
    ],
)

madrigal_library_alias(
    name = "librdmacm.so",
    library = ":librdmacm.so.1",
)

filegroup(
    name = "replacement",
    srcs = [
        "librdmacm.so",
        "librdmacm.so.1",
    ],
)

madrigal_library(
    name = "headers",
    hdrs = glob(["*.h"]),
    base_deps = [],
    deps = [
        "//al/provider:inline",
        "//ca/protocol:inline",
        "//mad/sa:inline",
        "//mad/sa/internal:inline",
        "//mad/wire/internal:inline",
        "//third_party:rdma_headers",
    ],
)

# The same code for tests to link, so that the sanitizers see it.
madrigal_library(
    name = "rdmacm",
    testonly = True,
    srcs = glob(["*.cc"]),
    linkstatic = True,  # Its shared form would have the alias's name.
    tags = ["twin"],
    deps = [
        ":headers",
        "//tools/dropin/verbs",
    ],
    alwayslink = True,
)
