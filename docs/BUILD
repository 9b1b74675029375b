exports_files([
    "connections.md",
    "library.md",
    "verbs.md",
])
