load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//ca/recording",
    "//mad/cm/engine",
    "//third_party:archive",
    "//third_party:pcap",
    "//tools/replay/programs",
])
