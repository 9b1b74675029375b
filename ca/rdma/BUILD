load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//ca/port",
    "//third_party:rdma_core",
])
