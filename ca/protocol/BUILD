load("//tools/build:defs.bzl", "madrigal_folder", "madrigal_library")

# The libraries that stock programs load link this folder and nothing else of ours. So it may use
# the C++ runtime and the inline parts of other folders, but neither Abseil nor fmt. Conversions to
# the public types are in //ca/encoding. //test/umad:symbols_test checks the rule.
INLINE_DEPS = [
    "//al:inline",
    "//al/base:inline",
    "//mad/wire:inline",
]

madrigal_folder(
    base_deps = [],
    deps = INLINE_DEPS,
)

# The same code for those libraries, since stock programs have no sanitizer's runtime.
madrigal_library(
    name = "unsanitized",
    srcs = glob(["*.cc"], exclude = ["*_test.cc"]),
    base_deps = [],
    copts = ["-fno-sanitize=all"],
    visibility = ["//tools/dropin:__subpackages__"],
    deps = [":inline"] + INLINE_DEPS,
)
