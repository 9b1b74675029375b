load("//tools/build:defs.bzl", "madrigal_folder")

exports_files([
    "alerts.yml",
    "alerts_test.yml",
    "dashboard.json",
])

madrigal_folder(deps = [
    "//smi/subnet/monitor",
    "//third_party:microhttpd",
    "//third_party:zlib",
])
