# Build macros and the clang-tidy aspect.
