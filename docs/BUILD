exports_files([
    "connections.md",
    "library.md",
    "python.md",
    "verbs.md",
])
