load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//ca/port",
    "//ca/rdma/cm",
    "//third_party:rdma_core",
])
