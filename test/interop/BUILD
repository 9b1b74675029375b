load("//tools/build:defs.bzl", "madrigal_binary", "madrigal_library", "madrigal_test")

package(default_testonly = True)

madrigal_library(
    name = "ibsim",
    visibility = ["//test:__subpackages__"],
    srcs = ["ibsim.cc"],
    hdrs = ["ibsim.h"],
    data = [
        "asan.supp",
        "fabric.net",
    ],
    deps = ["//test/support:daemon_process"],
)

madrigal_library(
    name = "opensm",
    hdrs = ["opensm.h"],
    visibility = ["//test:__subpackages__"],
    deps = ["//test/support:daemon_process"],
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

madrigal_test(
    name = "opensm_test",
    size = "large",
    deps = [
        ":ibsim",
        ":opensm",
        "//test/support:sa_helpers",
    ],
)

madrigal_test(
    name = "diagnostics_test",
    deps = [":ibsim"],
)

madrigal_test(
    name = "survey_test",
    deps = [":ibsim"],
)

# The sandbox has only one user.
madrigal_test(
    name = "crowd_test",
    tags = ["no-sandbox"],
    deps = [
        "//test/support:daemon_process",
        "//test/support:sa_helpers",
    ],
)
