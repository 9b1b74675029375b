load("//tools/build:defs.bzl", "madrigal_test")

madrigal_test(
    name = "corpus_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        "//:madrigal",
        "//test/samples",
        "//test/support:programs",
    ],
)
