load("//tools/build:defs.bzl", "madrigal_folder", "madrigal_unit_test")

madrigal_folder()

madrigal_unit_test(
    folders = [
        "//al/base",
        "//al/internal",
        "//al/provider",
        "//al/trace/internal",
    ],
    tags = ["threads"],
    deps = ["//al/testing"],
)
