"""Runs clang-tidy on each source file as a build action, so that Bazel caches the results."""

def _clang_tidy_impl(target, ctx):
    if CcInfo not in target:
        return []
    context = target[CcInfo].compilation_context
    flags = ["-std=c++20"] + ["-I" + folder for folder in context.includes.to_list()]
    stamps = []
    for source in getattr(ctx.rule.files, "srcs", []):
        if source.extension != "cc":
            continue
        stamp = ctx.actions.declare_file("%s.%s.tidy" % (ctx.label.name, source.short_path.replace("/", "_")))
        ctx.actions.run_shell(
            inputs = depset([source, ctx.file._config], transitive = [context.headers]),
            outputs = [stamp],
            arguments = [stamp.path, "--config-file=" + ctx.file._config.path, source.path, "--"] + flags,
            command = 'stamp=$1; shift; clang-tidy-22 --quiet "$@" >"$stamp" 2>&1 || { cat "$stamp"; exit 1; }',
            mnemonic = "ClangTidy",
            progress_message = "clang-tidy " + source.short_path,
            use_default_shell_env = True,
        )
        stamps.append(stamp)
    return [OutputGroupInfo(tidy = depset(stamps))]

clang_tidy = aspect(
    implementation = _clang_tidy_impl,
    attrs = {"_config": attr.label(default = "//:.clang-tidy", allow_single_file = True)},
)
