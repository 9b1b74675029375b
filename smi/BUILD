load("//tools/build:defs.bzl", "madrigal_folder", "madrigal_unit_test")

madrigal_folder(deps = [
    "//al/base",
    "//mad",
])

madrigal_unit_test(
    folders = [
        "//smi/directed",
        "//smi/internal",
        "//smi/subnet/formats",
        "//smi/subnet/map",
        "//smi/subnet/monitor",
        "//smi/subnet/names",
        "//smi/subnet/plan",
        "//smi/subnet/routing",
        "//smi/subnet/sweep",
    ],
    deps = ["//mad/testing"],
)
