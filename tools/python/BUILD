# Lays the module out in bazel-bin/tools/python, as it is installed.

COPIES = {
    "//tools/python/native:_native.so": "madrigal/_native.so",
    "plugin/entry_points.txt": "madrigal.dist-info/entry_points.txt",
    "plugin/pytest_madrigal.py": "pytest_madrigal.py",
}

COPIES.update({
    source: source.replace("package/", "madrigal/")
    for source in glob([
        "package/*.py",
        "package/*.pyi",
        "package/py.typed",
    ])
})

[
    genrule(
        name = "copy_" + copy,
        srcs = [source],
        outs = [copy],
        cmd = "cp $< $@",
    )
    for source, copy in COPIES.items()
]

# __init__.py and attributes.py have nothing but declarations, and so need none.
STUBS = {
    source: source.replace("package/", "madrigal/") + "i"
    for source in glob(
        ["package/*.py"],
        exclude = ["package/__init__.py"],
    )
}

[
    genrule(
        name = "write_" + stub,
        srcs = [
            "write_stub.py",
            source,
        ],
        outs = [stub],
        cmd = "/usr/bin/python3 -I $(SRCS) >$@",
    )
    for source, stub in STUBS.items()
]

# The native module is no tool, or Bazel would compile the library again for the host.
genrule(
    name = "attributes",
    srcs = [
        "write_attributes.py",
        "//tools/python/native:_native.so",
    ],
    outs = ["madrigal/attributes.py"],
    cmd = "/usr/bin/python3 -I $(location write_attributes.py) " +
          "$$(dirname $(location //tools/python/native:_native.so)) >$@",
)

# By this pytest finds the plugin.
genrule(
    name = "metadata",
    srcs = ["//al/base:version.h"],
    outs = ["madrigal.dist-info/METADATA"],
    cmd = """sed -n 's/.*kVersion = "\\(.*\\)";/Metadata-Version: 2.1\\nName: madrigal\\nVersion: \\1/p' $< >$@""",
)

filegroup(
    name = "python",
    srcs = COPIES.values() + STUBS.values() + [
        ":attributes",
        ":metadata",
        "//tools/dropin/rdmacm:replacement",
        "//tools/dropin/umad:replacement",
        "//tools/dropin/verbs:replacement",
    ],
    visibility = ["//test:__subpackages__"],
)
