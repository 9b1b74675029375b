workspace(name = "madrigal")

# Bazel 4 downloads these three by default. The stand-ins let it build with no network.
[
    local_repository(
        name = name,
        path = "third_party/bazel/" + name,
    )
    for name in [
        "remote_coverage_tools",
        "rules_cc",
        "rules_java",
    ]
]
