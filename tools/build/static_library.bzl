"""One archive with the objects of a library and of all that it depends on."""

def _static_library_impl(ctx):
    objects = [
        object
        for linker_input in ctx.attr.library[CcInfo].linking_context.linker_inputs.to_list()
        for library in linker_input.libraries
        for object in library.pic_objects or library.objects
    ]
    archive = ctx.actions.declare_file(ctx.label.name)

    # "q" and not "r", since objects of different folders can have one name.
    ctx.actions.run_shell(
        inputs = objects,
        outputs = [archive],
        arguments = [archive.path] + [object.path for object in objects],
        command = 'ar qcsD "$@"',
        use_default_shell_env = True,
    )
    return [DefaultInfo(files = depset([archive]))]

static_library = rule(
    implementation = _static_library_impl,
    attrs = {"library": attr.label(providers = [CcInfo])},
)
