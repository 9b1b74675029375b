load("//tools/build:defs.bzl", "madrigal_folder", "madrigal_unit_test")

madrigal_folder(deps = ["//al"])

madrigal_unit_test(
    folders = ["//pnp/internal"],
    deps = ["//al/testing"],
)
