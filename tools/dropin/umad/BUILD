load("//tools/build:defs.bzl", "madrigal_binary", "madrigal_library")

package(default_visibility = ["//:__subpackages__"])

# Stock programs load it, and they have neither a sanitizer's runtime nor our version of Abseil. So
# it links the protocol and the C++ runtime, and nothing else. Of other folders it may use only the
# inline parts, and "-z defs" fails the link if it uses more. //test/umad:symbols_test checks the rest.
madrigal_binary(
    name = "libibumad.so.3",
    srcs = glob(["*.cc"], exclude = ["*_test.cc"]),
    additional_linker_inputs = ["libibumad.map"],
    base_deps = [],
    copts = ["-fno-sanitize=all"],
    features = ["-supports_start_end_lib"],
    linkopts = [
        "-nodefaultlibs",  # Or a sanitizer's --linkopt, which comes later, would add its runtime.
        # Static, since a preloaded runtime would take the place of a newer one that the program needs.
        "-l:libstdc++.a",
        "-lm",
        "-lpthread",  # Part of libc only since glibc 2.34.
        "-lgcc_eh",
        "-lgcc",
        "-lc",
        "-fuse-ld=bfd",  # gold exports parts of std::string whatever the map says.
        "-Wl,-soname,libibumad.so.3",
        "-Wl,--version-script=$(location libibumad.map)",
        "-Wl,-z,defs",
        "-Wl,--as-needed",  # Bazel adds the shared C++ runtime at the end.
    ],
    linkshared = True,
    deps = [
        ":headers",
        "//ca/protocol:unsanitized",
        "//third_party:abseil_headers",
    ],
)

# It has no code. Once it is preloaded, dlopen() of this name finds the replacement too.
genrule(
    name = "alias",
    srcs = [":libibumad.so.3"],
    outs = ["libibumad.so"],
    cmd = "$(CC) -shared -nostdlib -Wl,-soname,libibumad.so,-rpath,'$$ORIGIN',--no-as-needed $< -o $@",
    toolchains = ["@bazel_tools//tools/cpp:current_cc_toolchain"],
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
