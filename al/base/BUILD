load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = ["//al"])

exports_files(
    ["version.h"],
    visibility = ["//tools/python:__pkg__"],
)
