load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//smi/subnet/names",
    "//smi/subnet/routing",
    "//smi/subnet/sweep",
])
