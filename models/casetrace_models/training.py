"""What every method that trains with torch needs: a seed, batches, and saved weights."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from casetrace_models.devices import usable_cores
from casetrace_models.errors import DataError
from casetrace_models.storage import State


@contextmanager
def seeded_torch(seed: int, device: str = "cpu") -> Iterator[None]:
    """Seed torch and keep it to the usable cores; the caller's state of both returns afterwards."""
    gpus = [torch.cuda.current_device()] if device == "cuda" else []
    threads = torch.get_num_threads()
    with torch.random.fork_rng(devices=gpus):
        # Not torch.manual_seed, which also seeds the GPUs whose state was not put aside.
        torch.default_generator.manual_seed(seed)
        if gpus:
            torch.cuda.manual_seed(seed)
        torch.set_num_threads(min(threads, usable_cores()))
        try:
            yield
        finally:
            torch.set_num_threads(threads)


def shuffled_batches(n_rows: int, batch_size: int) -> Iterator[Tensor]:
    """Positions on the CPU, epoch after epoch without end, drawn from torch's generator.

    An epoch is cut into nearly equal parts, so that no step rests on a few left-over rows.
    """
    n_batches = -(-n_rows // batch_size)
    while True:
        yield from torch.randperm(n_rows).tensor_split(n_batches)


def put_weights(state: State, name: str, module: nn.Module) -> None:
    for key, tensor in module.state_dict().items():
        state.arrays[f"{name}.{key}"] = tensor.cpu().numpy()


def load_weights(state: State, name: str, module: nn.Module) -> None:
    """Give a module the weights that `put_weights` stored, on the CPU.

    Build the module under `torch.device("meta")`, and it draws no random numbers to be thrown away.
    """
    weights = {key: torch.tensor(state.arrays[f"{name}.{key}"]) for key in module.state_dict()}
    try:
        module.load_state_dict(weights, assign=True)
    except RuntimeError as error:
        raise DataError(f"The saved model is damaged: {name} has the wrong shape.") from error
