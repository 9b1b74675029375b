load("//tools/build:defs.bzl", "madrigal_folder")

# The library that stock programs load uses these headers too, so they need no Abseil.
madrigal_folder(deps = ["//mad/wire"])
