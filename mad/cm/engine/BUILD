load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//mad/cm/provider",
    "//mad/wire/internal",
])
