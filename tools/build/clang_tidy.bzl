"""Runs clang-tidy on each group of source files as a build action, so that Bazel caches the results."""

_STANDARD = "-std=c++20"

def _precompiled_header_impl(ctx):
    output = ctx.actions.declare_file(ctx.label.name + ".pch")
    ctx.actions.run_shell(
        outputs = [output],
        arguments = [_STANDARD, "-fpch-instantiate-templates", "-o", output.path] + ["-include" + name for name in ctx.attr.headers],
        # The comment is part of the action's key. See tools/build/tidy_key.
        command = 'clang++-22 "$@" -x c++-header /dev/null # ' + ctx.var.get("system_headers", ""),
        use_default_shell_env = True,
    )
    return [DefaultInfo(files = depset([output]))]

# Parsing the same system headers for each file would be most of clang-tidy's time.
precompiled_header = rule(
    implementation = _precompiled_header_impl,
    attrs = {"headers": attr.string_list()},
)

def _clang_tidy_impl(target, ctx):
    if CcInfo not in target or not hasattr(ctx.rule.files, "srcs"):
        return []
    if "twin" in ctx.rule.attr.tags:  # Another target has the same sources.
        return []
    context = target[CcInfo].compilation_context
    header = ctx.file._test_header if ctx.rule.attr.testonly else ctx.file._header
    flags = [_STANDARD, "-include-pch", header.path] + ["-I" + folder for folder in context.includes.to_list()]

    # The other libraries' headers lie where Clang looks by itself.
    flags += ["-isystem" + folder for folder in context.system_includes.to_list() if folder.endswith("/python_include")]
    flag_files = [file.path for file in context.headers.to_list() if file.extension == "cflags"]
    command = '"$@" $(cat /dev/null %s)' % " ".join(flag_files)
    stamps = []
    for source in ctx.rule.files.srcs:
        if source.extension != "cc":
            continue
        stamp = ctx.actions.declare_file("%s.%s.tidy" % (ctx.label.name, source.short_path.replace("/", "_")))
        ctx.actions.run_shell(
            inputs = depset([source, ctx.file._script, ctx.file._config, header], transitive = [context.headers]),
            outputs = [stamp],
            arguments = [ctx.file._script.path, stamp.path, source.path, "--config-file=" + ctx.file._config.path, "--"] + flags,
            command = command,
            mnemonic = "ClangTidy",
            progress_message = "clang-tidy " + source.short_path,
            use_default_shell_env = True,
        )
        stamps.append(stamp)
    return [OutputGroupInfo(tidy = depset(stamps))]

clang_tidy = aspect(
    implementation = _clang_tidy_impl,
    attrs = {
        "_script": attr.label(default = "//tools/build:run_clang_tidy", allow_single_file = True),
        "_config": attr.label(default = "//:.clang-tidy", allow_single_file = True),
        "_header": attr.label(default = "//tools/build:system_headers", allow_single_file = True),
        "_test_header": attr.label(default = "//tools/build:test_headers", allow_single_file = True),
    },
)
