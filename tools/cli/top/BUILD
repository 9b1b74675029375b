load("//tools/build:defs.bzl", "madrigal_folder")

madrigal_folder(deps = [
    "//third_party:ncurses",
    "//tools/cli/monitor",
    "//tools/cli/survey",
])
