load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//ca/encoding",
    "//ca/port",
    "//ca/recording",
    "//ca/sim/cm",
    "//ca/sim/manager",
])
