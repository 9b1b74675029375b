load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//al",
    "//third_party:rdma_headers",
])
