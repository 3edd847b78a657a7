"""Tells the native module how to encode the instances of a class."""

from __future__ import annotations

import array
import dataclasses
import datetime
import enum
import json
import os
import sys
from collections.abc import Mapping, Sequence, Set
from typing import Any, NamedTuple

from ._json_schema import json_schema
from ._messages import Builtin
from ._sink import Schema


class Description(NamedTuple):
    encoding: str
    schema: Schema
    fields: list[str]
    json_schema: dict[str, Any]


def classify(cls: type) -> tuple[str, tuple[str, ...]]:
    """A Form of native/classes.h, with a built-in type's name or a dataclass's fields."""
    for base in cls.__mro__:
        if Builtin in base.__bases__:
            return "builtin", (base.__name__,)
    if issubclass(cls, enum.Enum):
        return "other", ()
    if dataclasses.is_dataclass(cls):
        return "dataclass", tuple(field.name for field in dataclasses.fields(cls))
    forms: dict[str, tuple[type, ...]] = {
        "protobuf": _if_imported("google.protobuf.message", "Message"),
        "mapping": (Mapping,),
        "text": (str,),
        "bytes": (bytes, bytearray, memoryview),
        # Their buffers hold something other than their values, or not the mask.
        "other": _if_imported("numpy", "timedelta64") + _if_imported("numpy.ma", "MaskedArray"),
        "array": (array.array, *_if_imported("numpy", "ndarray", "number", "bool_")),
    }
    return next((form for form, bases in forms.items() if issubclass(cls, bases)), "other"), ()


def describe(message: Any) -> Description:
    """Of the class of a dataclass or protobuf message."""
    if dataclasses.is_dataclass(message):
        document = json_schema(message)
        schema = Schema(document["title"], "jsonschema", json.dumps(document))
        return Description("json", schema, list(document["properties"]), document)
    descriptor = message.DESCRIPTOR
    schema = Schema(descriptor.full_name, "protobuf", _descriptor_set(descriptor.file))
    return Description("protobuf", schema, [field.name for field in descriptor.fields], {})


def as_plain_value(value: Any) -> object:
    """What stands for `value` in JSON, or NotImplemented."""
    if isinstance(value, enum.Enum):
        return value.value if isinstance(value, enum.Flag) else value.name
    if isinstance(value, _if_imported("numpy", "ndarray", "generic")):
        return _from_numpy(value)
    if isinstance(value, str):
        return str.__str__(value)
    for plain in (int, float):
        if isinstance(value, plain):
            return plain(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence | Set):
        return list(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, (os.PathLike, *_if_imported("uuid", "UUID"))):
        return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)
    return NotImplemented


def _from_numpy(value: Any) -> object:
    numpy = sys.modules["numpy"]
    if value.dtype.kind == "M":
        return numpy.datetime_as_string(value).tolist()
    if value.dtype.kind == "m":
        return (value / numpy.timedelta64(1, "s")).tolist()
    if value.dtype.kind == "c":
        return NotImplemented
    if value.dtype.kind == "f" and value.dtype.itemsize > 8:
        return value.astype(float).tolist()
    if type(value) is numpy.ndarray and value.dtype.name == "float32":
        # As a list of Python's floats it would gain digits.
        return numpy.array(value, numpy.float32, order="C")
    return value.tolist()


def _if_imported(module: str, *names: str) -> tuple[type, ...]:
    """A value cannot be of a class that nobody has imported, so there is no need to import it."""
    loaded = sys.modules.get(module)
    return tuple(getattr(loaded, name) for name in names if hasattr(loaded, name))


def _descriptor_set(root: Any) -> bytes:
    """A FileDescriptorSet in which each file comes after those that it imports."""
    from google.protobuf.descriptor_pb2 import FileDescriptorSet

    files = FileDescriptorSet()
    seen = set()

    def add(file: Any) -> None:
        if file.name not in seen:
            seen.add(file.name)
            for dependency in file.dependencies:
                add(dependency)
            file.CopyToProto(files.file.add())

    add(root)
    return bytes(files.SerializeToString())
