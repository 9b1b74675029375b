load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//smi/subnet/graph",
    "//smi/subnet/snapshot",
    "//tools/cli/stock",
])
