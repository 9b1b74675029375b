load("//tools/build:defs.bzl", "madrigal_test", "madrigal_test_library")

madrigal_test_library(
    name = "kernel_peer",
    srcs = ["kernel_peer.cc"],
    hdrs = ["kernel_peer.h"],
    visibility = [":__subpackages__"],
    deps = ["//third_party:rdma_core"],
)

# Only the guest can run it.
madrigal_test(
    name = "in_guest",
    srcs = glob(["*_test.cc"]),
    hdrs = ["on_rxe.h"],
    # recovery_test.cc harms the QP that the provider made.
    linkopts = [
        "-Wl,--wrap=ibv_create_qp",
        "-lrdmacm",
    ],
    tags = ["in-guest"],
    deps = [
        ":kernel_peer",
        "//test/cm:contract",
        "//test/cm:rping_peer",
        "//test/contract",
        "//test/support:programs",
        "//test/support:served_fabric",
        "//test/umad:contract",
        "//test/verbs:contract",
        "//third_party:rdma_core",
    ],
)

exports_files(["boot"])

filegroup(
    name = "guest",
    srcs = [
        "init",
        "modules.txt",
    ],
    visibility = [":__subpackages__"],
)

# librdmacm keeps the devices open until its process ends, and other tests remove one.
[
    sh_test(
        name = name,
        srcs = ["boot"],
        args = [
            "rxe",
            "$(location :in_guest)",
            "--gtest_filter=" + filter,
        ],
        data = [
            "with_rxe",
            ":guest",
            ":in_guest",
        ],
        tags = ["no-sanitizer"],
    )
    for name, filter in [
        ("kernel_test", "-KernelsCm*"),
        ("cm_test", "KernelsCm*"),
    ]
]
