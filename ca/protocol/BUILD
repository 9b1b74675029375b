load("//tools/build:defs.bzl", "madrigal_loadable_folder")

# Conversions to the public types are in //ca/encoding, since they need Abseil.
madrigal_loadable_folder(inline_deps = [
    "//al:inline",
    "//al/base:inline",
    "//mad/cm/provider:inline",
    "//mad/wire:inline",
])
