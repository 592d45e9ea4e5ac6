"""Every field that a saved file holds, with its type."""

import re
from typing import get_type_hints

from msgspec import inspect

from cuckoo_triage.model.file import ModelFile
from cuckoo_triage.storage.archive import Manifest
from cuckoo_triage.study.files import StudyFile


def saved_schema():
    lines, seen = [], {}

    def describe(path, kind, hint=None):
        match kind:
            case inspect.StructType() if kind.cls in seen:
                lines.append(f"{path}: as {seen[kind.cls]}")
            case inspect.StructType():
                path = seen[kind.cls] = f"{path}<{kind.tag}>" if kind.tag else path
                for field in sorted(kind.fields, key=lambda field: field.encode_name):
                    describe(f"{path}.{field.encode_name}", field.type, get_type_hints(kind.cls)[field.name])
            case inspect.UnionType():
                for choice in kind.types:
                    describe(path, choice, hint)
            case inspect.TupleType():
                for place, item in enumerate(kind.item_types):
                    describe(f"{path}[{place}]", item, hint)
            case inspect.CollectionType():
                describe(f"{path}[]", kind.item_type, hint)
            case inspect.DictType():
                describe(f"{path}{{}}", kind.value_type, hint)
            case inspect.CustomType():
                lines.append(f"{path}: array of {re.search(r'numpy.(float64|int64|bool)', str(hint))[1]}")
            case inspect.LiteralType():
                lines.append(f"{path}: one of {', '.join(sorted(kind.values))}")
            case _:
                lines.append(f"{path}: {type(kind).__name__.removesuffix('Type').lower()}")

    for name, record in (("manifest", Manifest), ("model", ModelFile), ("study", StudyFile)):
        describe(name, inspect.type_info(record))
    return "".join(f"{line}\n" for line in sorted(lines))
