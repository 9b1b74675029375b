# What tools/package needs from the build, besides the programs.

load("//tools/build:static_library.bzl", "static_library")

static_library(
    name = "libmadrigal.a",
    library = "//:madrigal",
)

genrule(
    name = "headers",
    srcs = ["//:public_headers"],
    outs = ["headers.txt"],
    cmd = "printf '%s\\n' $(SRCS) >$@",
)
