exports_files(["library.md"])
