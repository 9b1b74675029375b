load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//ca/internal",
    "//smi/subnet/events",
])
