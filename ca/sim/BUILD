load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//ca/port",
    "//ca/protocol",
    "//ca/sim/manager",
    "//ca/sim/node",
])
