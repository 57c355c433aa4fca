"""An optional view of each text, from a pretrained sentence-transformers model."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from casetrace_models.core.errors import ParameterError
from casetrace_models.core.progress import Progress
from casetrace_models.features.text import Text

LEAD_CHARACTERS = 200
_BLOCK = 1024


def encode_sentences(
    texts: Sequence[Text], name: str, width: int, device: str, progress: Progress
) -> Tensor:
    """(texts, width) on the CPU: the leading directions in which this corpus's vectors differ."""
    try:
        from sentence_transformers import SentenceTransformer

        model = SentenceTransformer(name, device=device)
    except ImportError as error:
        advice = "In casetrace's checkout: pip install '.[encoder]'"
        raise ParameterError(
            f"encoder needs sentence-transformers. {advice}",
            code="not_installed",
            field="params.encoder",
            package="sentence-transformers",
        ) from error
    except (OSError, ValueError) as error:
        message = f"encoder {name!r} cannot be loaded: {error}"
        raise ParameterError(
            message, code="encoder_not_loaded", field="params.encoder", name=name
        ) from error
    blocks = []
    for start in range(0, len(texts), _BLOCK):
        leads = [_lead(text) for text in texts[start : start + _BLOCK]]
        blocks.append(torch.tensor(model.encode(leads, show_progress_bar=False)))
        progress.report((start + len(leads)) / len(texts))
    return principal_components(nn.functional.normalize(torch.cat(blocks).float()), width)


def principal_components(vectors: Tensor, width: int) -> Tensor:
    centered = vectors - vectors.mean(dim=0)
    directions = torch.linalg.eigh(centered.T @ centered).eigenvectors.flip(1)[:, :width]
    return nn.functional.pad(centered @ directions, (0, width - directions.shape[1]))


def _lead(text: Text) -> str:
    return f"{text.title} {text.body[:LEAD_CHARACTERS]}".strip()
