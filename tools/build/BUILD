load(":clang_tidy.bzl", "precompiled_header")

package(default_visibility = ["//visibility:public"])

exports_files([
    "find_library",
    "run_clang_tidy",
])

# Bazel calls GCC "compiler".
config_setting(
    name = "gcc",
    flag_values = {"@bazel_tools//tools/cpp:compiler": "compiler"},
)

config_setting(
    name = "gcc_on_x86_64",
    flag_values = {"@bazel_tools//tools/cpp:compiler": "compiler"},
    values = {"cpu": "k8"},
)

SYSTEM_HEADERS = [
    "algorithm",
    "array",
    "atomic",
    "bitset",
    "chrono",
    "condition_variable",
    "deque",
    "filesystem",
    "functional",
    "list",
    "map",
    "memory",
    "mutex",
    "optional",
    "random",
    "ranges",
    "set",
    "span",
    "string",
    "thread",
    "variant",
    "vector",
    "absl/container/flat_hash_map.h",
    "absl/functional/any_invocable.h",
    "absl/functional/function_ref.h",
    "absl/status/statusor.h",
    "fmt/format.h",
]

precompiled_header(
    name = "system_headers",
    headers = SYSTEM_HEADERS,
    tags = ["manual"],
)

precompiled_header(
    name = "test_headers",
    headers = SYSTEM_HEADERS + ["gtest/gtest.h"],
    tags = ["manual"],
)
