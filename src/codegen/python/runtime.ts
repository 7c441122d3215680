/** The source of `_runtime.py`, which every generated Python package carries. */
export const RUNTIME: string = `"""Turns snake_case arguments into the provider's names and back. Keys of maps are data, and never change."""
from __future__ import annotations

import collections.abc
import difflib
import functools
import importlib
import inspect
from typing import Any, Callable, Iterable, Mapping, Optional, TypeVar, cast

import pulumi
import pulumi.runtime
import semver

T = TypeVar("T")
R = TypeVar("R", bound=pulumi.Resource)

# By Python name: the provider's name, and a shape. That is None for a value that passes as it is, or ["number"],
# ["object", NAME], ["list", SHAPE], ["map", SHAPE] or ["union", SHAPES].
Fields = Mapping[str, Any]


class Struct:
    """An object that came from a provider."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        vars(self).update(fields)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Struct) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)!r})"


def _suggestion(name: str, candidates: Iterable[str]) -> str:
    return "".join(f". Did you mean {match!r}?" for match in difflib.get_close_matches(name, list(candidates), 1))


class Types:
    """The object types of one module."""

    def __init__(self, classes: Mapping[str, Any], fields: Mapping[str, Fields]) -> None:
        self._classes = classes
        self._fields = fields

    def encode(self, value: Any, shape: Any, path: str) -> Any:
        if shape is None or shape[0] == "number":
            return value
        if isinstance(value, pulumi.Output) or inspect.isawaitable(value):
            return pulumi.Output.from_input(value).apply(lambda known: self.encode(known, shape, path))
        if isinstance(value, Struct):
            value = {key: each for key, each in vars(value).items() if each is not None}
        kind, inner = self._choose(value, shape, lambda fields: fields)
        if kind == "list":
            return [self.encode(each, inner, f"{path}[{index}]") for index, each in enumerate(value)]
        if kind == "map":
            return {key: self.encode(each, inner, f"{path}[{key!r}]") for key, each in value.items()}
        if kind != "object":
            return value
        fields = self._fields[inner]
        for key in value:
            if key not in fields:
                raise TypeError(f"{path} has no property {key!r}{_suggestion(str(key), fields)}")
        return {fields[key][0]: self.encode(each, fields[key][1], f"{path}.{key}") for key, each in value.items()}

    def decode(self, value: Any, shape: Any) -> Any:
        kind, inner = self._choose(value, shape, lambda fields: [name for name, _ in fields.values()])
        if kind == "number":
            # The protocol carries every number as a float.
            return int(value) if value.is_integer() else value
        if kind == "list":
            return [self.decode(each, inner) for each in value]
        if kind == "map":
            return {key: self.decode(each, inner) for key, each in value.items()}
        if kind != "object":
            return value
        fields = self._fields[inner].items()
        return self._classes[inner]({key: self.decode(value.get(name), each) for key, (name, each) in fields})

    def _choose(self, value: Any, shape: Any, keys_of: Callable[[Fields], Any]) -> tuple[Any, Any]:
        """The shape that fits the value. Where none does, the value is left for the provider to judge."""
        if isinstance(value, collections.abc.Mapping):
            kinds = ["object", "map"]
        elif isinstance(value, collections.abc.Sequence) and not isinstance(value, (str, bytes)):
            kinds = ["list"]
        else:
            kinds = ["number"] if isinstance(value, float) else []
        fitting = [option for option in _options(shape) if option[0] in kinds]
        for option in fitting:
            if option[0] != "object" or set(value) <= set(keys_of(self._fields[option[1]])):
                return option[0], option[-1]
        return (fitting[0][0], fitting[0][-1]) if fitting else (None, None)


def _options(shape: Any) -> list[Any]:
    if shape is None:
        return []
    return [option for each in shape[1] for option in _options(each)] if shape[0] == "union" else [shape]


class Binding:
    """How one resource, function or method reaches its provider."""

    def __init__(
        self,
        token: str,
        types: Types,
        inputs: Fields,
        outputs: Optional[Fields] = None,
        duties: Optional[Mapping[str, Any]] = None,
    ) -> None:
        self._token = token
        self._types = types
        self._inputs = inputs
        self._outputs = outputs or {}
        self._duties = duties or {}

    def register(self, resource: pulumi.Resource, name: str, opts: Any, arguments: Mapping[str, Any]) -> None:
        # The SDK makes an output for each key, whatever its value.
        props = {**{output: None for output, _ in self._outputs.values()}, **self._encode(arguments)}
        if "secretOutputs" in self._duties:
            secrets = pulumi.ResourceOptions(additional_secret_outputs=self._duties["secretOutputs"])
            opts = pulumi.ResourceOptions.merge(opts, secrets)
        if isinstance(resource, pulumi.ProviderResource):
            pulumi.ProviderResource.__init__(resource, self._token.split(":")[2], name, props, opts)
        elif isinstance(resource, pulumi.CustomResource):
            pulumi.CustomResource.__init__(resource, self._token, name, props, opts)
        else:
            pulumi.ComponentResource.__init__(cast(Any, resource), self._token, name, props, opts, True)

    def read(self, cls: type[R], name: str, id: pulumi.Input[str], opts: Any) -> R:
        return self.existing(cls, name, pulumi.ResourceOptions.merge(opts, pulumi.ResourceOptions(id=id)))

    def existing(self, cls: type[R], name: str, opts: pulumi.ResourceOptions) -> R:
        resource = cls.__new__(cls)
        duties = {key: value for key, value in self._duties.items() if key != "defaults"}
        Binding(self._token, self._types, {}, self._outputs, duties).register(resource, name, opts, {})
        return resource

    def output(self, resource: pulumi.Resource, key: str) -> pulumi.Output[Any]:
        name, shape = self._outputs[key]
        output: pulumi.Output[Any] = vars(resource)[name]
        return output if shape is None else output.apply(lambda value: self._types.decode(value, shape))

    def invoke(self, result: type[T], opts: Any, arguments: Mapping[str, Any]) -> T:
        return self._result(result, pulumi.runtime.invoke(self._token, self._encode(arguments), opts).value)

    def invoke_output(self, result: type[T], opts: Any, arguments: Mapping[str, Any]) -> pulumi.Output[T]:
        output = pulumi.runtime.invoke_output(self._token, self._encode(arguments), opts)
        return output.apply(lambda value: self._result(result, value))

    def call(self, resource: pulumi.Resource, result: type[T], arguments: Mapping[str, Any]) -> pulumi.Output[T]:
        output = pulumi.runtime.call(self._token, {"__self__": resource, **self._encode(arguments)}, resource)
        return output.apply(lambda value: self._result(result, value))

    def _result(self, result: type[T], value: Any) -> T:
        return cast(T, self._types.decode(value or {}, ["object", result.__name__]))

    def _encode(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        props = dict(self._duties.get("defaults", {}))
        for key, (name, shape) in self._inputs.items():
            if arguments[key] is not None:
                value = self._types.encode(arguments[key], shape, f"{self._token}: {key}")
                props[name] = pulumi.Output.secret(value) if name in self._duties.get("secretInputs", []) else value
        return props


def lazy(package: str, children: list[str], modules: Mapping[str, str]) -> tuple[Any, Any]:
    """The __getattr__ and __dir__ of a package that imports a module when one of its names is first used."""
    homes = {name: module for module, names in modules.items() for name in names.split()}

    def get(name: str) -> Any:
        if name in children:
            return importlib.import_module(f"{package}.{name}")
        if name in homes:
            return getattr(importlib.import_module(f"{package}.{homes[name]}"), name)
        hint = "" if name.startswith("_") else _suggestion(name, homes)
        raise AttributeError(f"module {package!r} has no attribute {name!r}{hint}")

    return get, lambda: sorted([*children, *homes])


class _Classes(pulumi.runtime.ResourceModule, pulumi.runtime.ResourcePackage):
    def __init__(self, package: str, version: str, places: Mapping[str, str]) -> None:
        self._package = package
        self._version = semver.Version.parse(version if semver.Version.is_valid(version) else "0.0.0")
        self._places = places

    def version(self) -> Any:
        return self._version

    def construct(self, name: str, typ: str, urn: str) -> Any:
        opts = pulumi.ResourceOptions(urn=urn)
        if typ not in self._places and typ.startswith("pulumi:providers:"):
            return pulumi.ProviderResource(typ.split(":")[2], name, None, opts)
        if typ not in self._places:
            return pulumi.CustomResource(typ, name, None, opts)
        cls: Any = functools.reduce(getattr, self._places[typ].split("."), importlib.import_module(self._package))
        return cls._binding.existing(cls, name, opts)

    construct_provider = construct


def register_classes(package: str, version: str, places: Mapping[str, str]) -> None:
    """Lets the SDK turn a reference to a resource into an instance of its class."""
    _register(_Classes(package, version, places), set(places))


def register_foreign(tokens: list[str]) -> None:
    """Without this, a reference to another package's resource would arrive as text. Any real version outranks it."""
    _register(_Classes("", "0.0.0-0", {}), set(tokens))


def _register(classes: _Classes, tokens: set[str]) -> None:
    providers = {token for token in tokens if token.startswith("pulumi:providers:")}
    modules = {tuple(token.split(":")[:2]) for token in tokens - providers if token.count(":") == 2}
    registrations: list[Any] = [(pulumi.runtime.register_resource_module, *module) for module in modules]
    registrations += [(pulumi.runtime.register_resource_package, token.split(":")[2]) for token in providers]
    for register, *names in registrations:
        try:
            register(*names, classes)
        except ValueError:
            # Other classes of this version are registered already, and they serve.
            continue
`;
