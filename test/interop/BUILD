load("//tools/build:defs.bzl", "madrigal_binary", "madrigal_test", "madrigal_test_library")

package(default_testonly = True)

madrigal_test_library(
    name = "peers",
    srcs = ["ibsim.cc"],
    hdrs = [
        "ibsim.h",
        "opensm.h",
    ],
    data = [
        "asan.supp",
        "fabric.net",
    ],
    visibility = ["//test:__subpackages__"],
    deps = ["//test/support:programs"],
)

madrigal_binary(
    name = "burst",
    srcs = ["burst.cc"],
    deps = ["//:madrigal"],
)

# Apart from the others, so that CI runs ca/rdma under the sanitizers too.
madrigal_test(
    name = "ibsim_test",
    srcs = [
        "smpquery_test.cc",
        "sysfs_test.cc",
    ],
    data = [":burst"],
    deps = [
        ":peers",
        "//:madrigal",
    ],
)

madrigal_test(
    name = "stock_test",
    size = "large",
    srcs = [
        "administration_test.cc",
        "current_stock_test.cc",
        "diagnostics_test.cc",
        "libibmad_test.cc",
        "managed_test.cc",
        "opensm_test.cc",
        "survey_test.cc",
        "twin_test.cc",
    ],
    data = ["//docs/examples:subnet_manager"],
    linkopts = ["-ldl"],
    shard_count = 4,
    tags = ["optimised"],
    deps = [
        ":peers",
        "//test/samples",
        "//test/support:fabrics",
        "//tools/cli/stock",
    ],
)

# These need only a daemon, and no ibsim.
madrigal_test(
    name = "namesakes_test",
    srcs = [
        "grouping_test.cc",
        "ibportstate_test.cc",
    ],
    tags = ["optimised"],
    deps = [":peers"],
)

# The sandbox has only one user.
madrigal_test(
    name = "crowd_test",
    srcs = ["crowd_test.cc"],
    tags = [
        "no-sandbox",
        "optimised",
    ],
    deps = [
        "//test/support:fabrics",
        "//test/support:programs",
    ],
)

exports_files(["fabric.net"])
