load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//mad/cm/service",
    "//third_party:rdma_headers",
])
