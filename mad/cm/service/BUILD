load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//mad/cm/engine",
    "//mad/internal",
    "//mad/sa/internal",
])
