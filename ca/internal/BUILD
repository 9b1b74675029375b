load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//ca/rdma",
    "//ca/recording",
    "//ca/remote",
    "//ca/sim",
    "//mad/cm/internal",
    "//smi/subnet/formats",
])
