load("//tools/build:defs.bzl", "madrigal_loadable_folder")

madrigal_loadable_folder(
    inline_deps = [
        "//al/provider:inline",
        "//third_party:rdma_headers",
    ],
    loadable_deps = ["//ca/protocol"],
)
