load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//tools/cli/stock",
])
