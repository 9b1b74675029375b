load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//mad/sa",
    "//smi/subnet/formats",
    "//smi/subnet/sweep",
])
