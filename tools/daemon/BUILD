load("//tools/build:defs.bzl", "layer_visibility", "madrigal_library", "madrigal_test")

package(default_visibility = layer_visibility("tools"))

exports_files([
    "main.cc",
    "madrigald.toml",
])

madrigal_library(
    name = "daemon",
    srcs = [
        "config.cc",
        "node_agent.cc",
        "ping_responder.cc",
        "service_manager.cc",
    ],
    hdrs = [
        "config.h",
        "node_agent.h",
        "ping_responder.h",
        "service_manager.h",
    ],
    deps = [
        "//third_party:toml",
        "//tools/daemon/server",
    ],
)

madrigal_test(
    name = "config_test",
    data = ["madrigald.toml"],
    deps = [":daemon"],
)
