load("//tools/build:defs.bzl", "madrigal_folder")

exports_files([
    "madrigald.toml",
    "main.cc",
])

madrigal_folder(
    exclude = ["main.cc"],
    deps = [
        "//ca/server",
        "//third_party:toml",
        "//tools/daemon/metrics",
        "//tools/program",
    ],
)
