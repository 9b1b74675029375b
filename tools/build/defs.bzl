"""The project's C++ rules: one set of warnings, and headers included as madrigal/...."""

_LAYERS = ["al", "pnp", "mad", "smi", "ca", "tools", "test"]

# Designated initialisers that leave the other members at their defaults are the house style. The
# standard is here for other workspaces, and -Werror in .bazelrc so that it does not reach them.
_COMMON = ["-std=c++20", "-Wall", "-Wextra", "-Wno-missing-field-initializers"]

# In position-independent code GCC would not inline one function of a file into another. On x86-64 it
# would copy a MAD with "rep movs", which takes longer to start than memcpy() takes to finish.
_SPEED = ["-fno-semantic-interposition"] + select({
    "//tools/build:gcc_on_x86_64": ["-mstringop-strategy=libcall"],
    "//conditions:default": [],
})

_BASE_DEPS = ["//third_party:abseil", "//third_party:fmt"]

def layer_visibility(layer):
    """Who may use a layer: itself, the layers after it, and the public library target."""
    return ["//:__pkg__"] + ["//%s:__subpackages__" % user for user in _LAYERS[_LAYERS.index(layer):]]

def madrigal_library(name, deps = [], **attrs):
    native.cc_library(
        name = name,
        copts = _COMMON + ["-Wconversion"] + _SPEED,
        include_prefix = "madrigal/" + native.package_name(),
        deps = deps + _BASE_DEPS,
        **attrs
    )

def madrigal_binary(name, deps = [], copts = [], **attrs):
    native.cc_binary(name = name, copts = _COMMON + ["-Wconversion"] + _SPEED + copts, deps = deps + _BASE_DEPS, **attrs)

def madrigal_test(name, srcs = None, deps = [], optimise = False, **attrs):
    """A GoogleTest program. Unoptimised unless asked, since it then compiles in a third of the time."""
    native.cc_test(
        name = name,
        srcs = srcs or [name + ".cc"],
        copts = _COMMON + ([] if optimise else ["-O0", "-U_FORTIFY_SOURCE"]),
        deps = deps + _BASE_DEPS + ["//al/testing:status_matchers", "//third_party:googletest"],
        **attrs
    )
