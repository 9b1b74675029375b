load("//tools/build:defs.bzl", "madrigal_test", "madrigal_test_library")

package(default_testonly = True)

madrigal_test_library(
    name = "scrape",
    srcs = ["scrape.cc"],
    hdrs = ["scrape.h"],
    visibility = ["//test:__subpackages__"],
    deps = [
        "//al/base",
        "//test/support:programs",
    ],
)

madrigal_test(
    name = "watch_test",
    srcs = [
        "metrics_test.cc",
        "top_test.cc",
    ],
    data = [
        "//tools/daemon/metrics:alerts.yml",
        "//tools/daemon/metrics:alerts_test.yml",
    ],
    deps = [
        ":scrape",
        "//test/operation:shell",
        "//third_party:httplib",
        "//third_party:json",
    ],
)

# These mostly wait, for OpenSM or Prometheus.
madrigal_test(
    name = "peers_test",
    srcs = [
        "alerts_test.cc",
        "events_test.cc",
    ],
    data = [
        "//tools/daemon/metrics:alerts.yml",
        "//tools/daemon/metrics:dashboard.json",
    ],
    tags = ["optimised"],
    deps = [
        ":scrape",
        "//test/interop:peers",
        "//third_party:json",
    ],
)
