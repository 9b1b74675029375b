load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//:madrigal",
    "//third_party:json",
    "//third_party/csv",
    "//third_party:zlib",
])
