load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//mad/perf/internal",
    "//mad/sa",
    "//smi/internal",
    "//smi/subnet/map",
])
