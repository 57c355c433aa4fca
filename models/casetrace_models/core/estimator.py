"""scikit-learn's protocol for settings. It is not inherited, as that import takes a second."""

import copy
import dataclasses
import inspect
from collections.abc import Mapping
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

from casetrace_models.core.errors import ParameterError
from casetrace_models.core.parameters import Params

P = TypeVar("P", bound=Params)

_NESTED = "params__"


class Estimator(Generic[P]):
    """Keeps each argument of its constructor, checked, in the attribute of the same name.

    The argument `params` holds changes to the preset, and the attribute holds the result.
    """

    presets: ClassVar[Mapping[str, Params]]
    preset: str
    params: P
    _named_params: frozenset[str]  # these outlast a change of preset, even if they equal its own

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments. `deep` adds every parameter, as `params__name`."""
        names = inspect.signature(type(self)).parameters
        settings = {name: copy.deepcopy(getattr(self, name)) for name in names}
        values, preset = dataclasses.asdict(self.params), self.presets[self.preset]
        settings["params"] = {
            name: value
            for name, value in values.items()
            if name in self._named_params or value != getattr(preset, name)
        }
        if deep:
            settings |= {_NESTED + name: value for name, value in values.items()}
        return settings

    def set_params(self, **changes: Any) -> Self:
        """Change settings, and forget any fit. After a `ParameterError` nothing has changed."""
        settings, nested = self.get_params(deep=False), {}
        for name, value in changes.items():
            if name.startswith(_NESTED):
                nested[name.removeprefix(_NESTED)] = value
            elif name in settings:
                settings[name] = value
            else:
                raise ParameterError(f"Unknown setting {name!r}. Use: {', '.join(settings)}.")
        if changes:
            settings["params"] = {**(settings["params"] or {}), **nested}
            # A fit that stayed would be read and saved with settings that did not make it.
            self.__dict__ = type(self)(**settings).__dict__
        return self

    def __sklearn_clone__(self) -> Self:
        return type(self)(**self.get_params(deep=False))

    def _use_preset(self, preset: str, changes: Mapping[str, Any] | None) -> None:
        self.preset = preset
        self.params = cast(P, self.presets[preset].replace(changes or {}))
        self._named_params = frozenset(changes or ())
