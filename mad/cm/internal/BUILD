load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//al/verbs",
    "//mad/cm",
    "//mad/cm/service",
])
