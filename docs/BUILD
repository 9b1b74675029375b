exports_files([
    "library.md",
    "verbs.md",
])
