load("//tools/build:defs.bzl", "madrigal_folder", "madrigal_unit_test")

madrigal_folder(deps = [
    "//mad/rmpp",
    "//mad/wire",
])

madrigal_unit_test(
    folders = [
        "//mad/cm/engine",
        "//mad/internal",
        "//mad/rmpp/internal",
        "//mad/sa/internal",
        "//mad/wire/internal",
    ],
    deps = ["//mad/testing"],
)
