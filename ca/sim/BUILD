load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//ca/encoding",
    "//ca/port",
    "//ca/sim/data",
    "//ca/sim/manager",
])
