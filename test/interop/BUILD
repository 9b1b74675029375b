load("//tools/build:defs.bzl", "madrigal_binary", "madrigal_library", "madrigal_test")

package(default_testonly = True)

madrigal_library(
    name = "ibsim",
    srcs = ["ibsim.cc"],
    hdrs = ["ibsim.h"],
    data = [
        "asan.supp",
        "fabric.net",
    ],
    deps = ["//test/support"],
)

madrigal_binary(
    name = "burst",
    srcs = ["burst.cc"],
    deps = ["//:madrigal"],
)

madrigal_test(
    name = "smpquery_test",
    data = [":burst"],
    deps = [
        ":ibsim",
        "//smi",
    ],
)

madrigal_test(
    name = "sysfs_test",
    deps = [":ibsim"],
)

madrigal_test(
    name = "libibmad_test",
    deps = [
        "//test/support",
        "//tools/cli:field_text",
    ],
)

madrigal_test(
    name = "administration_test",
    deps = [":ibsim"],
)
