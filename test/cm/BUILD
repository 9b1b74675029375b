load("//tools/build:defs.bzl", "madrigal_test", "madrigal_test_library")

package(
    default_testonly = True,
    default_visibility = ["//test:__subpackages__"],
)

# test/kernel runs it on Soft-RoCE.
madrigal_test_library(
    name = "contract",
    srcs = [
        "contract.cc",
        "librdmacm_contract.cc",
    ],
    hdrs = [
        "contract.h",
        "librdmacm_contract.h",
    ],
    deps = [
        "//test/verbs:rc_end",
        "//third_party:rdma_headers",
    ],
    alwayslink = True,
)

# test/kernel/wire runs it on the kernel's CM.
madrigal_test_library(
    name = "manager_contract",
    srcs = ["manager_contract.cc"],
    hdrs = [
        "cm_driver.h",
        "manager_contract.h",
    ],
    deps = ["//:madrigal"],
    alwayslink = True,
)

madrigal_test_library(
    name = "rping_peer",
    hdrs = ["rping_peer.h"],
    deps = ["//test/verbs:rc_end"],
)

# It has the replacements in the place of librdmacm and libibverbs.
madrigal_test(
    name = "cm_test",
    srcs = [
        "daemon_test.cc",
        "fabric_test.cc",
        "providers_test.cc",
    ],
    tags = ["threads"],
    deps = [
        ":contract",
        ":manager_contract",
        "//test/support:served_fabric",
        "//tools/dropin/rdmacm",
    ],
)

madrigal_test(
    name = "story_test",
    srcs = [
        "capture_test.cc",
        "story_test.cc",
    ],
    tags = ["optimised"],
    deps = [
        "//docs/examples:headers",
        "//test/support:programs",
    ],
)

# The sandbox has only one user.
madrigal_test(
    name = "stock_test",
    srcs = ["stock_test.cc"],
    data = ["//test/interop:fabric.net"],
    tags = [
        "no-sandbox",
        "no-sanitizer",
    ],
    deps = [
        ":rping_peer",
        "//test/support:verbs_hosts",
    ],
)

sh_test(
    name = "symbols_test",
    srcs = ["symbols_test.sh"],
    args = ["$(location //tools/dropin/rdmacm:librdmacm.so.1)"],
    data = ["//tools/dropin/rdmacm:librdmacm.so.1"],
    tags = ["no-sanitizer"],
)
