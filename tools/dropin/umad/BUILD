load("//tools/build:defs.bzl", "madrigal_binary", "madrigal_library")

package(default_visibility = ["//:__subpackages__"])

# Programs that were not built with a sanitizer load it. It uses only the headers of its
# dependencies, and so needs no library but the C++ runtime.
madrigal_binary(
    name = "libibumad.so.3",
    srcs = glob(["*.cc"], exclude = ["*_test.cc"]),
    additional_linker_inputs = ["libibumad.map"],
    copts = ["-fno-sanitize=all"],
    features = ["-supports_start_end_lib"],
    linkopts = [
        "-nodefaultlibs",  # Or a sanitizer's --linkopt, which comes later, would add its runtime.
        "-lstdc++",
        "-lm",
        "-lgcc_s",
        "-lgcc",
        "-lc",
        "-fuse-ld=bfd",  # gold exports parts of std::string whatever the map says.
        "-Wl,-soname,libibumad.so.3",
        "-Wl,--version-script=$(location libibumad.map)",
        "-Wl,-z,defs",
    ],
    linkshared = True,
    deps = [":headers"],
)

madrigal_library(
    name = "headers",
    hdrs = glob(["*.h"]),
    deps = [
        "//ca/protocol",
        "//mad/rmpp/internal",
        "//third_party:rdma_headers",
    ],
)

# The same code for tests to link, so that the sanitizers see it.
madrigal_library(
    name = "umad",
    testonly = True,
    srcs = glob(["*.cc"], exclude = ["*_test.cc"]),
    deps = [":headers"],
    alwayslink = True,  # Or the real library, which ca/rdma brings, could supply the symbols.
)
