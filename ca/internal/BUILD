load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//al/verbs",
    "//ca/rdma",
    "//ca/recording",
    "//ca/remote",
    "//ca/sim",
    "//smi/subnet/formats",
])
