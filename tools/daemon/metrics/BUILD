load("//tools/build:defs.bzl", "madrigal_folder")

exports_files(["alerts.yml"])

madrigal_folder(
    # Which functions of httplib::Stream are virtual depends on the library's release.
    copts = ["-Wno-inconsistent-missing-override"],
    deps = [
        "//ca/port",
        "//smi/subnet/monitor",
        "//third_party:httplib",
    ],
)
