load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//mad/wire/internal",
    "//smi",
    "//smi/agent",
    "//smi/subnet",
])
