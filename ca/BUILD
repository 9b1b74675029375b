load("//tools/build:defs.bzl", "madrigal_folder", "madrigal_unit_test")

madrigal_folder(deps = [
    "//mad/perf",
    "//mad/sa",
    "//pnp",
    "//smi",
    "//smi/subnet",
])

madrigal_unit_test(
    folders = [
        "//ca/internal",
        "//ca/monitor",
        "//ca/protocol",
        "//ca/rdma",
        "//ca/remote",
        "//ca/server",
        "//ca/sim/manager/sm",
        "//ca/sim/model",
    ],
    deps = ["//al/testing"],
)
