load("//tools/build:defs.bzl", "madrigal_library", "madrigal_library_alias", "madrigal_loadable_library")

package(default_visibility = ["//:__subpackages__"])

madrigal_loadable_library(
    name = "libibumad.so.3",
    srcs = glob(["*.cc"], exclude = ["*_test.cc"]),
    version_script = "libibumad.map",
    deps = [
        ":headers",
        "//ca/protocol:unsanitized",
        "//third_party:abseil_headers",
    ],
)

madrigal_library_alias(
    name = "libibumad.so",
    library = ":libibumad.so.3",
)

filegroup(
    name = "replacement",
    srcs = [
        ":libibumad.so",
        ":libibumad.so.3",
    ],
)

madrigal_library(
    name = "headers",
    hdrs = glob(["*.h"]),
    base_deps = [],
    deps = [
        "//al:inline",
        "//al/base:inline",
        "//al/provider:inline",
        "//ca/encoding:inline",
        "//ca/protocol:inline",
        "//mad/rmpp/internal:inline",
        "//mad/wire:inline",
        "//mad/wire/internal:inline",
        "//third_party:rdma_headers",
    ],
)

# The same code for tests to link, so that the sanitizers see it.
madrigal_library(
    name = "umad",
    testonly = True,
    srcs = glob(["*.cc"], exclude = ["*_test.cc"]),
    tags = ["twin"],
    deps = [
        ":headers",
        "//ca/protocol",
    ],
    alwayslink = True,  # Or the real library, which ca/rdma brings, could supply the symbols.
)

# //test/umad:replacement_test runs them, since it links this code in the real library's place.
filegroup(
    name = "tests",
    srcs = glob(["*_test.cc"]),
)
