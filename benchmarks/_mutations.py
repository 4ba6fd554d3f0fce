"""Small wrong changes to a module's functions, and how one is put into the running process.

mutmut passes over decorated functions and classes, and those hold much of the trusted code.
"""

from __future__ import annotations

import ast
import copy
import gc
import importlib
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, NamedTuple

RECORDER = "line reached"  # a global whose name no variable can hide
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


class Source:
    """A module whose functions can be replaced for good, so do that in a child process."""

    def __init__(self, root: Path, file: Path) -> None:
        self.name, self._file = file.relative_to(root).as_posix(), str(file)
        self._tree = ast.parse(file.read_bytes())
        self._globals = vars(importlib.import_module(self.name[:-3].replace("/", ".")))
        functions = (each for each in gc.get_objects() if isinstance(each, FunctionType))
        self._live = [each for each in functions if each.__code__.co_filename == self._file]

    def mutants(self) -> Iterator[Mutant]:
        numbers = {name for name, value in self._globals.items() if type(value) in (int, float)}
        for function in _functions(self._tree):
            nodes = [each for statement in function.body for each in _nodes(statement)]
            # Outer statements come first, so the innermost one is left.
            lines = {n: s.lineno for s in nodes if isinstance(s, ast.stmt) for n in _nodes(s)}
            for node in nodes:
                for wrong in _changes(node, numbers):
                    ast.fix_missing_locations(ast.copy_location(wrong, node))
                    yield Mutant(self, function.name, lines[node], node, wrong)

    def replace(self, node: ast.AST, wrong: ast.AST) -> None:
        self._run(copy.deepcopy(self._tree, {id(node): wrong}))

    def record(self, reached: set[int]) -> None:
        """Makes each statement add its line to the set, which is far cheaper than tracing."""
        self._globals[RECORDER], tree = reached.add, copy.deepcopy(self._tree)
        for node in [each for function in _functions(tree) for each in ast.walk(function)]:
            for block in (getattr(node, name, None) for name in ("body", "orelse", "finalbody")):
                if isinstance(block, list):
                    block[:] = [each for statement in block for each in _recorded(statement)]
        self._run(tree)

    def _run(self, tree: ast.Module) -> None:
        module = compile(tree, self._file, "exec")
        codes = {(code.co_name, code.co_firstlineno): code for code in _codes(module)}
        for live in self._live:
            code = codes.get((live.__code__.co_name, live.__code__.co_firstlineno))
            if code and code.co_freevars == live.__code__.co_freevars:
                live.__code__ = code


class Mutant(NamedTuple):
    source: Source
    function: str
    line: int  # of its statement
    node: ast.AST
    wrong: ast.AST

    @property
    def change(self) -> str:
        return " -> ".join(ast.unparse(each).partition("\n")[0] for each in (self.node, self.wrong))

    def apply(self) -> None:
        self.source.replace(self.node, self.wrong)


def _functions(tree: ast.Module) -> list[ast.FunctionDef]:
    tops = [n for top in tree.body for n in (top.body if isinstance(top, ast.ClassDef) else [top])]
    return [each for each in tops if isinstance(each, ast.FunctionDef)]


def _recorded(statement: ast.stmt) -> list[ast.stmt]:
    call = ast.Call(ast.Name(RECORDER, ast.Load()), [ast.Constant(statement.lineno)], [])
    return [ast.fix_missing_locations(ast.copy_location(ast.Expr(call), statement)), statement]


def _nodes(node: Any) -> Iterator[Any]:
    """Without texts and annotations, which limit no speed."""
    yield node
    for child in ast.iter_child_nodes(node):
        others = getattr(node, "annotation", None), getattr(node, "returns", None)
        if not isinstance(child, ast.JoinedStr | ast.arguments) and child not in others:
            yield from _nodes(child)


def _changes(node: Any, numbers: set[str]) -> Iterator[Any]:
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
        case ast.Name(id=name, ctx=ast.Load()) if name in numbers:
            yield ast.BinOp(copy.copy(node), ast.Add(), ast.Constant(1))
        case ast.If(test=ast.Name() | ast.Attribute() | ast.Call() | ast.NamedExpr() as test):
            yield with_(test=ast.UnaryOp(ast.Not(), test))
        case ast.Expr(value=ast.Call()) | ast.Delete() | ast.Break():
            yield ast.Pass()
        case ast.Assign(targets=[target]) if _is_state(target):
            yield ast.Pass()
        case ast.Expr(value=ast.Yield() | ast.YieldFrom()):
            yield ast.Expr(ast.YieldFrom(ast.Tuple([], ast.Load())))
        case ast.Return(value=None) | ast.Continue():
            yield ast.Pass()


def _is_state(target: ast.expr) -> bool:
    parts = target.elts if isinstance(target, ast.Tuple) else [target]
    return all(isinstance(each, ast.Attribute | ast.Subscript) for each in parts)


def _codes(code: CodeType) -> Iterator[CodeType]:
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from (each, *_codes(each))
