"""Makes a JSON Schema from a dataclass's annotations."""

from __future__ import annotations

import dataclasses
import datetime
import enum
import os
import sys
import types
import typing
from collections.abc import Mapping, Sequence, Set
from typing import Any, TypeAlias

Json: TypeAlias = dict[str, Any]

# The first that fits counts. It agrees with what as_plain_value() and native/json.cc write.
_SCALARS: list[tuple[type | types.UnionType, Json]] = [
    (bool, {"type": "boolean"}),
    (enum.Flag, {"type": "integer"}),
    (enum.Enum, {"type": "string"}),
    (int, {"type": "integer"}),
    (float | datetime.timedelta, {"type": "number"}),
    (str | datetime.date | datetime.time | os.PathLike, {"type": "string"}),
    (bytes | bytearray | memoryview, {"type": "string", "contentEncoding": "base64"}),
]
_NUMPY_KINDS = {"b": "boolean", "i": "integer", "u": "integer", "U": "string", "M": "string"}


def json_schema(message: Any) -> Json:
    """Annotations seldom tell how many dimensions a numpy array has, so `message` does."""
    cls = type(message)
    return {"title": cls.__name__, **_of_dataclass(cls, message, ())}


def _of_dataclass(cls: type, example: object, enclosing: tuple[type, ...]) -> Json:
    if cls in enclosing:
        return {}
    properties = {}
    for field in dataclasses.fields(cls):
        value = getattr(example, field.name, None)
        properties[field.name] = _of(_resolve(cls, field, value), value, (*enclosing, cls))
    return {"type": "object", "properties": properties}


def _resolve(cls: type, field: dataclasses.Field[Any], example: object) -> Any:
    """The field's annotation, evaluated. One that names a function's local class cannot be."""
    bases = reversed(cls.__mro__)
    owner = next(b for b in bases if field in vars(b).get("__dataclass_fields__", {}).values())
    holder = types.SimpleNamespace(__annotations__={field.name: field.type})
    names = {type(example).__name__: type(example), owner.__name__: owner}
    names |= getattr(sys.modules.get(owner.__module__), "__dict__", {})
    names |= {name: value for name, value in vars(owner).items() if isinstance(value, type)}
    try:
        return typing.get_type_hints(holder, names)[field.name]
    except (NameError, AttributeError, SyntaxError, TypeError):
        return Any


def _of(hint: Any, example: object, enclosing: tuple[Any, ...]) -> Json:
    """An empty schema allows any value."""
    origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        choices = [_of(each, example, enclosing) for each in arguments if each is not type(None)]
        return _either(choices, nullable=len(choices) < len(arguments))
    if origin is typing.Literal:
        choices = [_of(type(each), None, enclosing) for each in arguments if each is not None]
        return _either(choices, nullable=None in arguments)
    if origin in (typing.Final, typing.Annotated) and arguments:
        return _of(arguments[0], example, enclosing)
    if isinstance(hint, typing.NewType):
        return _of(hint.__supertype__, example, enclosing)
    if type(origin).__name__ == "TypeAliasType" and origin not in enclosing:
        aliased = origin.__value__[arguments] if arguments else origin.__value__
        return _of(aliased, example, (*enclosing, origin))
    return _of_class(origin, arguments, example, enclosing) if isinstance(origin, type) else {}


def _of_class(
    cls: type, arguments: tuple[Any, ...], example: object, enclosing: tuple[Any, ...]
) -> Json:
    for base, schema in _SCALARS:
        if issubclass(cls, base):
            return schema
    if dataclasses.is_dataclass(cls):
        return _of_dataclass(cls, example, enclosing)
    if (numpy := sys.modules.get("numpy")) and issubclass(cls, (numpy.ndarray, numpy.generic)):
        return _of_numpy(numpy, cls, arguments, example)
    if issubclass(cls, Mapping):
        return {"type": "object"}
    if issubclass(cls, Sequence | Set):
        first = next(iter(example), None) if isinstance(example, Sequence) else None
        items = [_of(each, first, enclosing) for each in arguments if each is not Ellipsis]
        return {"type": "array", "items": _either(items, nullable=False)}
    return {}


def _of_numpy(numpy: Any, cls: type, arguments: tuple[Any, ...], example: Any) -> Json:
    def of_element(scalar: Any) -> Json:
        if scalar in (numpy.integer, numpy.signedinteger, numpy.unsignedinteger):
            return {"type": "integer"}
        if scalar not in numpy.sctypeDict.values():
            return {"type": "number"}
        kind = numpy.dtype(scalar).kind
        return {} if kind in "OSV" else {"type": _NUMPY_KINDS.get(kind, "number")}

    if not issubclass(cls, numpy.ndarray):
        return of_element(cls)
    # As in ndarray[Shape, dtype[Scalar]].
    scalar = next(iter(typing.get_args(arguments[-1])), Any) if arguments else Any
    if scalar is Any and isinstance(example, numpy.ndarray) and example.dtype.kind not in "iuf":
        scalar = example.dtype.type
    schema = of_element(typing.get_origin(scalar) or scalar)
    for _ in range(getattr(example, "ndim", 1)):
        schema = {"type": "array", "items": schema}
    return schema


def _either(choices: list[Json], *, nullable: bool) -> Json:
    if choices and all(choice == choices[0] for choice in choices):
        schema = choices[0]
    elif choices and all(choice.get("type") in ("integer", "number") for choice in choices):
        schema = {"type": "number"}
    else:
        return {}
    if nullable and isinstance(schema.get("type"), str):
        return schema | {"type": [schema["type"], "null"]}
    return schema
