load("//tools/build:defs.bzl", "madrigal_binary", "madrigal_library")

madrigal_library(
    name = "headers",
    hdrs = glob(["*.h"]),
)

madrigal_binary(
    name = "_native.so",
    srcs = glob(["*.cc"]),
    additional_linker_inputs = ["exports.map"],
    # The library does the work, and pybind11's templates are slow to optimise.
    copts = [
        "-O1",
        "-fvisibility=hidden",
    ],
    linkopts = ["-Wl,--version-script=$(location exports.map)"],
    linkshared = True,
    visibility = ["//tools/python:__pkg__"],
    deps = [
        ":headers",
        "//:madrigal",
        "//third_party:pybind11",
        "//third_party:python",
        "//third_party:zlib",
    ],
)

filegroup(
    name = "sources",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//test/python:__pkg__"],
)
