load("//tools/build:defs.bzl", "madrigal_loadable_folder")

madrigal_loadable_folder(loadable_deps = ["//ca/transport"])
