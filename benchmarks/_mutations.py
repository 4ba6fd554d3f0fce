"""Small wrong changes to a module's functions, and how one is put into the running process.

mutmut passes over decorated functions and classes, and those hold much of the code that limits
speed.
"""

from __future__ import annotations

import ast
import copy
import gc
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, NamedTuple

# A comparison is turned round. Between floats, < and <= would be the same in any test.
_OPERATORS: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.Pow: ast.Mult,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.Lt: ast.GtE,
    ast.LtE: ast.Gt,
    ast.Gt: ast.LtE,
    ast.GtE: ast.Lt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
}
_OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any"}


class Mutant(NamedTuple):
    file: Path
    function: str
    line: int
    change: str
    tree: ast.Module

    @property
    def name(self) -> str:
        return f"{self.file.name} {self.function}: {self.change}"

    def apply(self) -> None:
        """For good, so do it in a child process."""
        module = compile(self.tree, str(self.file), "exec")
        codes = {(code.co_name, code.co_firstlineno): code for code in _codes(module)}
        for live in gc.get_objects():
            if isinstance(live, FunctionType) and live.__code__.co_filename == str(self.file):
                code = codes[live.__code__.co_name, live.__code__.co_firstlineno]
                if code.co_freevars == live.__code__.co_freevars:
                    live.__code__ = code


def mutants_of(file: Path) -> Iterator[Mutant]:
    tree = ast.parse(file.read_bytes())
    tops = [n for top in tree.body for n in (top.body if isinstance(top, ast.ClassDef) else [top])]
    for function in (each for each in tops if isinstance(each, ast.FunctionDef)):
        for node in (each for statement in function.body for each in _nodes(statement)):
            for wrong in _changes(node):
                ast.fix_missing_locations(ast.copy_location(wrong, node))
                change = f"{ast.unparse(node)} -> {ast.unparse(wrong)}"
                changed = copy.deepcopy(tree, {id(node): wrong})
                yield Mutant(file, function.name, node.lineno, change, changed)


def _nodes(node: Any) -> Iterator[Any]:
    """Without texts and annotations, which limit no speed."""
    yield node
    for child in ast.iter_child_nodes(node):
        others = getattr(node, "annotation", None), getattr(node, "returns", None)
        if not isinstance(child, ast.JoinedStr | ast.arguments) and child not in others:
            yield from _nodes(child)


def _changes(node: Any) -> Iterator[Any]:
    def with_(**fields: Any) -> Any:
        changed = copy.copy(node)
        vars(changed).update(fields)
        return changed

    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op) if type(op) in _OPERATORS:
            yield with_(op=_OPERATORS[type(op)]())
        case ast.Compare(ops=[op, *rest]):
            yield with_(ops=[_OPERATORS[type(op)](), *rest])
        case ast.UnaryOp(op=ast.Not() | ast.USub(), operand=operand):
            yield copy.copy(operand)
        case ast.Call(func=ast.Name(id=name)) if name in _OPPOSITES:
            yield with_(func=ast.Name(_OPPOSITES[name], ast.Load()))
        case ast.Call(func=ast.Name(id="abs"), args=[argument]):
            yield copy.copy(argument)
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield ast.Constant(value + 1)
        case ast.Expr(value=ast.Yield() | ast.YieldFrom()):
            yield ast.Expr(ast.YieldFrom(ast.Tuple([], ast.Load())))
        case ast.Return(value=None) | ast.Continue():
            yield ast.Pass()


def _codes(code: CodeType) -> Iterator[CodeType]:
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from (each, *_codes(each))
