load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//mad/perf/internal",
    "//smi/internal",
    "//smi/subnet/map",
])
