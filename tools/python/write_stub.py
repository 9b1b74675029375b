"""Prints the type stub of one of the package's modules: write_stub.py SOURCE"""

import ast
import pathlib
import sys
from collections.abc import Iterator


def is_overload(node: ast.stmt) -> bool:
    return isinstance(node, ast.FunctionDef) and "overload" in map(ast.unparse, node.decorator_list)


def attributes_set_by(init: ast.FunctionDef) -> Iterator[ast.stmt]:
    """The public ones. Each has an annotation, or is set to an argument."""
    arguments = {each.arg: each.annotation for each in init.args.args + init.args.kwonlyargs}
    for statement in init.body:
        match statement:
            case ast.AnnAssign(ast.Attribute(attr=name), annotation) if name[0] != "_":
                yield ast.AnnAssign(ast.Name(name), annotation, simple=1)
            case ast.Assign([ast.Attribute(attr=name)], value) if name[0] != "_":
                yield ast.AnnAssign(ast.Name(name), arguments[ast.unparse(value)], simple=1)


def declarations(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    overloaded = {getattr(node, "name") for node in body if is_overload(node)}
    for node in body:
        match node:
            case ast.If(test):
                if ast.unparse(test) == "TYPE_CHECKING":
                    yield from node.body
            case ast.ClassDef():
                node.body = list(declarations(node.body))
                yield node
            case ast.FunctionDef(name):
                if name == "__init__":
                    yield from attributes_set_by(node)
                if is_overload(node) or name not in overloaded:
                    node.body = node.body[:1] if ast.get_docstring(node) else []
                    node.body.append(ast.Expr(ast.Constant(...)))
                    yield node
            case ast.ImportFrom("__future__") | ast.Assign([ast.Name("__slots__")]):
                pass
            case _:
                yield node


if __name__ == "__main__":
    module = ast.parse(pathlib.Path(sys.argv[1]).read_bytes())
    module.body = list(declarations(module.body))
    print(ast.unparse(module))
