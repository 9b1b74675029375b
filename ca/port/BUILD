load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//ca",
    "//mad/sa/internal",
    "//smi/subnet/check",
    "//smi/subnet/formats",
    "//smi/subnet/graph",
    "//smi/subnet/plan",
    "//smi/subnet/snapshot",
])
