"""The copier: it gives a script the objects of a user's code, by an import or as a copy, and each a name."""

from __future__ import annotations

import ast
import builtins
import inspect
import itertools
import keyword
import os
import re
import sys
from contextlib import suppress
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType
from typing import Any, Callable, Collection, Mapping, Sequence

from ...engine.example import COPY_OF, STATE_OF
from ...engine.spelling import OURS
from ...frameworks import Adapter
from ...frameworks.hooks import CodeCopier
from ...model.code_copy import BLANK, RESTORED, TEXT, Copy, Definition, Statement, Uncopyable
from ...model.source_files import is_installed
from ...runtime.worker import private_texts
from . import definitions
from .definitions import Found
from .imports import MISSING, Global, Imports, is_the_users
from .values import Namer, Store, ValueWriter

SCRIPTS_OWN = ("trigger", "control", "device", "sys", COPY_OF, STATE_OF, "draws_of", BLANK, RESTORED, TEXT)
MOST_CHARACTERS = 2_000_000


def is_reserved(name: str) -> bool:
    """Whether a name already means something in a script."""
    return bool(OURS.fullmatch(name)) or name in SCRIPTS_OWN or keyword.iskeyword(name)


class Copier(CodeCopier, Namer):
    """A collector of the imports, definitions and statements that make some live objects again."""

    def __init__(
        self,
        adapter: Adapter,
        is_local: Callable[[str], bool] = is_the_users,
        store: Store | None = None,
        unimportable: Collection[str] = (),
    ) -> None:
        """Start an empty copy.

        What a module that `is_local` defines is copied, as is all that has no name to be imported by. Without a
        `store`, no tensor or array is.
        """
        self.is_local = is_local
        self._imports = Imports(adapter, is_local, unimportable)
        self._at_hand = self._imports.at_hand
        self._values = ValueWriter(self, adapter, store)
        self._bound: dict[str, Any] = {}
        self._names: dict[int, str] = {}  # by the id of what is bound
        self._namespaces: dict[object, str] = {}
        self._failed: dict[str, Uncopyable] = {}
        self._unfinished: dict[str, str | None] = {}  # how each object that is being filled in is made, until it is
        self._blocks: list[Statement | Definition] = []
        self._files: dict[str, str] = {}
        self._roots: list[str] = []
        self._libraries = set(self._at_hand.values())
        self._quoted: set[str] = set()
        self._size = 0

    def add(self, objects: Mapping[str, object]) -> None:
        self._bound.update(objects)
        self._roots += objects
        for name, value in objects.items():
            self._names.setdefault(id(value), name)
        try:
            for name, value in objects.items():
                self._write(name, value, None)
        except RecursionError:
            raise Uncopyable("it uses a container that holds itself") from None

    def add_decorated(self, function: FunctionType) -> str:
        found = definitions.find(function)
        self._roots.append(function.__name__)
        self._bound[function.__name__] = found.scope.get(function.__name__)
        self._define(function.__name__, found._replace(keeps_decorators=True, function=None))
        return function.__name__

    def add_namespace(self, name: str, module: ModuleType, paths: Sequence[Sequence[str]]) -> None:
        """Bind to this name an object that has only what these chains of attributes read of a module."""
        self._bound[name] = object()  # to anything else, it is not the module
        sources = {}
        for key in sorted({path[0] for path in paths}):
            value = vars(module)[key]
            if self._values.is_inline(value):
                sources[key] = self._values.expression(value, key)
            else:
                further = [path[1:] for path in paths if path[0] == key]
                sources[key] = self._in_part(key, value, further) or self.name_for(key, value, module)
        self._append(Statement(name, self._values.namespace(name, sources)))

    def _in_part(self, name: str, value: Any, paths: Sequence[Sequence[str]]) -> str | None:
        """Return the name of a stand-in for a local module of which only some attributes are read, or None."""
        is_local_module = isinstance(value, ModuleType) and self.is_local(value.__name__)
        if not (is_local_module and all(path and path[0] in vars(value) for path in paths)):
            return None
        key = id(value), frozenset(map(tuple, paths))
        if key not in self._namespaces:
            while name in self._bound or is_reserved(name):
                name += "_"
            self._namespaces[key] = name
            self.add_namespace(name, value, paths)
        return self._namespaces[key]

    def add_effect(self, source: str) -> None:
        self._append(Statement(None, self.with_imports(source)))

    def add_import(self, module: ModuleType) -> None:
        self._roots.append(self.name_for(module.__name__.rpartition(".")[2], module))

    def result(self) -> Copy:
        """Return all that has been gathered."""
        marked = self._values.texts
        own_files = {*self._files, *(file for file in private_texts.files_on_the_stack() if not is_installed(file))}
        spelt: set[str] = set()
        if marked:
            spelt.update(each for file in own_files for each in private_texts.literals_in(file))
        options = sorted(each for each in marked if private_texts.is_a_librarys_word(each, self._libraries))
        literals = sorted((marked & spelt) - set(os.environ.values()))
        imports = list(self._imports.found.values())
        return Copy(
            imports=imports,
            blocks=self._blocks,
            files=self._files,
            roots=self._roots,
            options=options,
            literals=literals,
            quoted_attributes=sorted(self._quoted),
        )

    def name_for(self, hint: str, value: Any, home: ModuleType | None = None) -> str:
        """Return the script's name for an object, which is bound if it is new. `home` has it under the name `hint`."""
        name = self._names.get(id(value)) or self._new_name(hint, value)
        self._bind(name, value, Global(vars(home), hint) if home else None)
        return name

    def _new_name(self, hint: str, value: Any) -> str:
        """Return a free name for an object: its own if it has one, and otherwise one like the hint."""
        own = str(getattr(value, "__name__", "")) if inspect.isclass(value) or inspect.isroutine(value) else ""
        stem = re.sub(r"\W", "_", own if own.isidentifier() else hint).strip("_") or "value"
        stem = stem if stem.isidentifier() else f"layer{stem}"
        names = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(1)))
        return next(each for each in names if self._is_free(each, value) and vars(builtins).get(each, value) is value)

    def with_imports(self, source: str) -> str:
        for name in set(re.findall(r"(?<![\w.])(\w+)\.", source)).intersection(self._at_hand):
            self._bind(name, self._at_hand[name], None)
        return source

    def note_object(self, kind: type, attributes: Collection[str]) -> None:
        modules = (sys.modules.get(each.__module__) for each in kind.__mro__)
        libraries = [each for each in modules if each and not is_the_users(each.__name__)]
        self._libraries.update(libraries)
        self._quoted.update(each for each in attributes if private_texts.is_quoted_in(each, libraries))

    def unfinished(self, name: str, made: str) -> Callable[[], str]:
        self._unfinished[name] = made
        return lambda: self._unfinished.pop(name) or name

    def _is_free(self, name: str, value: Any) -> bool:
        """Whether the script can have this object under this name."""
        if name in self._at_hand or name in SCRIPTS_OWN:
            return self._at_hand.get(name, sys.modules.get(name, MISSING)) is value
        return self._bound.get(name, value) is value and (isinstance(value, ModuleType) or not is_reserved(name))

    def _bind(self, name: str, value: Any, origin: Global | None) -> None:
        """Make sure that the script binds this name to the object. Raises Uncopyable."""
        if name in self._failed:
            raise self._failed[name]
        made = self._unfinished.get(name)
        if made:
            self._append(Statement(name, f"{name} = {made}"))
            self._unfinished[name] = None
        if name not in self._bound:
            self._bound[name] = value
            self._write(name, value, origin)

    def _write(self, name: str, value: Any, origin: Global | None) -> None:
        """Add what binds a new name: an import, another name for the same object, or a copy."""
        first = self._names.setdefault(id(value), name)
        if isinstance(value, ModuleType):
            self._imports.add(name, value.__name__)
        elif first != name and not self._values.is_inline(value) and first not in self._at_hand:
            self._bind(first, value, None)
            self._append(Statement(name, f"{name} = {first}"))
        elif vars(builtins).get(name, MISSING) is not value:
            try:
                self._import_or_copy(name, value, origin)
            except Uncopyable as error:
                if not (origin and self._imports.offers(origin.module, origin.name, value)):
                    self._failed[name] = error
                    raise
                self._imports.add(name, origin.module, origin.name)

    def _import_or_copy(self, name: str, value: Any, origin: Global | None) -> None:
        is_inline = self._values.is_inline(value)
        place = None if is_inline else self._imports.place_of(value, origin)
        decorated = origin and not is_inline and definitions.find_decorated(*origin)
        if place:
            self._imports.add(name, *place)
        elif decorated:
            self._define(name, decorated)
        elif _is_made_by_namedtuple(value):
            maker = self.name_for("collections", sys.modules["collections"])
            self._append(Statement(name, f"{name} = {maker}.namedtuple({value.__name__!r}, {value._fields!r})"))
        elif isinstance(value, (FunctionType, type)):
            found = definitions.find(value)
            self._define(name, found, value)
            self._set_attributes(name, definitions.changed_attributes(value, found))
        elif isinstance(value, (MethodType, BuiltinMethodType)) and value.__self__ is not None:
            self._append(Statement(name, f"{name} = {self.name_for('instance', value.__self__)}.{value.__name__}"))
        else:
            for source in self._values.statements(name, value):
                self._append(Statement(name, source))

    def _set_attributes(self, name: str, attributes: Mapping[str, Any]) -> None:
        for key, value in attributes.items():
            with suppress(Uncopyable):  # as a cached tensor is not. The copy then has what its source gives
                self._append(Statement(name, f"setattr({name}, {key!r}, {self._values.expression(value, key)})"))

    def _append(self, statement: Statement) -> None:
        self._size += len(statement.source)
        if self._size > MOST_CHARACTERS:
            raise Uncopyable("it needs too much of the program's data")
        self._blocks.append(statement)

    def _define(self, name: str, found: Found, value: Any = None) -> None:
        """Add the definition of a function or class, after all that it needs."""
        self._files[found.file] = found.text
        bases, defaults = self._bases_out_of_scope(found, value), self._defaults(found)
        needs = found.needs
        if getattr(found.node, "name", None) == name:  # it may call itself
            needs.pop(name, None)
        given = {needed: self._given(needed, each, found) for needed, each in needs.items()}
        self._imports.add_implied(found)
        parents = getattr(value, "__bases__", ())
        definition = Definition(
            name=name,
            file=found.file,
            position=found.position,
            keeps_decorators=found.keeps_decorators,
            defaults=defaults,
            bases=bases,
            passed={own: ours for own, ours in given.items() if own != ours},
            enclosed=found.enclosed,
            abstract=[each for parent in parents for each in vars(parent).get("__abstractmethods__", ())],
        )
        self._blocks.append(definition)

    def _given(self, name: str, value: Any, found: Found) -> str:
        """Return the script's name for one of a definition's free names. It is the same unless that is taken."""
        part = self._in_part(name, value, found.paths_from(name)) if isinstance(value, ModuleType) else None
        if part:
            return part
        if not self._is_free(name, value):
            return self.name_for(name, value)
        self._bind(name, value, None if name in found.enclosed else Global(found.scope, name))
        return name

    def _defaults(self, found: Found) -> dict[str, str]:
        """Return source for the value of each of a function's defaults.

        Their own expressions may name what is long gone, or read the environment.
        """
        function: Any = found.function
        if function is None:
            return {}
        spec, given = found.node.args, function.__defaults__ or ()
        names = [each.arg for each in (*getattr(spec, "posonlyargs", ()), *spec.args)]
        values = {**dict(zip(names[::-1], given[::-1])), **(function.__kwdefaults__ or {})}
        return {name: self._values.expression(value, name) for name, value in values.items()}

    def _bases_out_of_scope(self, found: Found, value: Any) -> dict[str, str]:
        """Return, by position, the script's name for each base class that the class's scope lacks.

        A base that was imported inside a function is in no closure.
        """
        written = enumerate(zip(getattr(found.node, "bases", ()), getattr(value, "__bases__", ())))
        return {
            str(number): self.name_for(base.__name__, base)
            for number, (node, base) in written
            if any(isinstance(each, ast.Name) and each.id not in found.scope for each in ast.walk(node))
        }


def _is_made_by_namedtuple(value: Any) -> bool:
    if not (inspect.isclass(value) and issubclass(value, tuple) and "_fields" in vars(value)):
        return False
    try:
        definitions.find(value)
    except Uncopyable:
        return True
    return False
