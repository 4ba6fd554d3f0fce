"""Draws one case from a family that is written as data.

`[0.2, 0.4]` is a number between the two, and any other list is one of its items. `=gap + 0.1` is
arithmetic on named numbers.
"""

import ast
import math
import operator
import random
from collections.abc import Mapping
from typing import Any

from ...settings.fields import suggestion
from ...vocabulary import InputError

MAX_VALUES = 20_000
MAX_DEPTH = 8
MAX_FORMULA = 200
_OPERATORS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
}


class Drawing:
    def __init__(self, seed: str, names: Mapping[str, float]) -> None:
        self.names: dict[str, Any] = dict(names)
        self._seed = seed
        self._count = 0

    def draw(self, value: Any, path: tuple[str, ...] = ()) -> Any:
        self._count += 1
        if self._count > MAX_VALUES or len(path) > MAX_DEPTH:
            raise InputError(f"it holds over {MAX_VALUES} values, or nests over {MAX_DEPTH} deep")
        if isinstance(value, dict):
            return {key: self.draw(item, (*path, str(key))) for key, item in value.items()}
        if isinstance(value, list) and value:
            # Seeded by its place, so that adding a value leaves all the others as they were.
            chance = random.Random(f"{self._seed}/{path}")
            if len(value) == 2 and all(isinstance(end, int | float) for end in value):
                return chance.uniform(*value)
            return self.draw(chance.choice(value), (*path, "item"))
        if isinstance(value, str) and value.startswith("="):
            return self._formula(value[1:].strip(), ".".join(path))
        return value

    def _formula(self, text: str, path: str) -> Any:
        if text in self.names:
            return self.names[text]
        if len(text) > MAX_FORMULA:
            raise InputError(f"{path}: a formula has at most {MAX_FORMULA} characters")
        try:
            return self._evaluate(ast.parse(text, mode="eval").body)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except (SyntaxError, ArithmeticError, TypeError, ValueError):
            raise InputError(f"{path}: cannot work out {text!r}; use + - * / sin cos") from None

    def _evaluate(self, node: ast.expr) -> float:
        match node:
            case ast.Constant(value=int() | float() as number):
                return float(number)
            case ast.Name(id=name):
                if name not in self.names:
                    raise InputError(f"{name} is not known{suggestion(name, self.names)}")
                return float(self.names[name])
            case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
                return float(_OPERATORS[type(op)](self._evaluate(operand)))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return float(_OPERATORS[type(op)](self._evaluate(left), self._evaluate(right)))
            case ast.Call(func=ast.Name(id="sin" | "cos" as name), args=[angle]):
                return float(getattr(math, name)(self._evaluate(angle)))
        raise SyntaxError
