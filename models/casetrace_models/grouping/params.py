"""The parameters of `graph`, which `fusion` has too."""

from dataclasses import dataclass

from casetrace_models.core.parameters import Params, parameter


@dataclass(frozen=True, kw_only=True)
class GraphParams(Params):
    neighbors: int = parameter(20, "Nearest texts that each text may be linked to.", 1, 100)
    use_merge: bool = parameter(True, "Merge the communities that tell of one case.")
