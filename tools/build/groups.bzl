"""Joins source files into groups, so that the compiler parses the headers that they share only once.

The files of a group share one anonymous namespace, so their private names must differ.
--config=ungrouped compiles each file alone, which shows a missing #include.
"""

_FILES_PER_GROUP_MAX = 14

# The #line directives make errors, debuggers and failed tests name the original file.
_JOIN = r"""group=$1; shift; awk 'FNR == 1 { printf "#line 1 \"%s\"\n", FILENAME } { print }' "$@" >"$group" """

def _source_groups_impl(ctx):
    sources = ctx.files.srcs
    if len(sources) < 2 or ctx.var.get("grouping") == "off":
        return [DefaultInfo(files = depset(sources))]
    count = (len(sources) + _FILES_PER_GROUP_MAX - 1) // _FILES_PER_GROUP_MAX
    groups = []
    for index in range(count):
        members = sources[index * len(sources) // count:(index + 1) * len(sources) // count]
        group = ctx.actions.declare_file("%s_%d.cc" % (ctx.label.name, index + 1))
        ctx.actions.run_shell(
            inputs = members,
            outputs = [group],
            arguments = [group.path] + [member.path for member in members],
            command = _JOIN,
            mnemonic = "JoinSources",
            use_default_shell_env = True,
        )
        groups.append(group)
    return [DefaultInfo(files = depset(groups))]

source_groups = rule(
    implementation = _source_groups_impl,
    attrs = {"srcs": attr.label_list(allow_files = [".cc"])},
)
