load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//third_party:abseil_time",
    "//tools/cli/monitor",
    "//tools/cli/stock",
])
