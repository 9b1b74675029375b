load("//tools/build:defs.bzl", "madrigal_folder")

exports_files(["alerts.yml"])

madrigal_folder(
    deps = [
        "//ca/port",
        "//smi/subnet/monitor",
        "//third_party:httplib",
    ],
)
