"""Imports and clusters a file through a generated client, made as README.md beside it says."""

import os
import sys
from pathlib import Path
from typing import TypeVar

from casetrace_client import AuthenticatedClient
from casetrace_client.api.cases import list_cases
from casetrace_client.api.corpora import create_corpus, delete_corpus
from casetrace_client.api.documents import post_documents
from casetrace_client.api.imports import import_documents
from casetrace_client.api.runs import start_run
from casetrace_client.models import (
    CorpusCreate,
    DocumentBatch,
    DocumentWrite,
    ImportDocumentsImportForm,
    Problem,
    RunCreate,
)
from casetrace_client.types import File

T = TypeVar("T")

CORPUS = "generated"


def accepted(answer: T | Problem) -> T:
    if isinstance(answer, Problem):
        sys.exit(f"{answer.code}: {answer.detail}")
    return answer


def main(path: Path) -> None:
    client = AuthenticatedClient(
        os.environ.get("CASETRACE_URL", "http://127.0.0.1:8000"),
        token=os.environ.get("CASETRACE_API_KEY", "none"),  # a service with no key takes any
        follow_redirects=True,  # a merged case leads to its heir
    )
    accepted(create_corpus.sync(client=client, body=CorpusCreate(name=CORPUS)))
    with path.open("rb") as content:
        form = ImportDocumentsImportForm(file=File(content, file_name=path.name))
        imported = accepted(import_documents.sync(CORPUS, client=client, body=form, wait=600))
    print(f"Import {imported.status}: {imported.result.created} documents")

    run = accepted(start_run.sync(CORPUS, client=client, body=RunCreate(), wait=600))
    print(f"Run {run.status}: {run.n_clusters} clusters")
    for case in accepted(list_cases.sync(CORPUS, client=client, limit=3)).items:
        print(f"{case.size:5}  {case.name}")

    late = DocumentWrite(id="late", text="榆泊养老诈骗案开庭，王某文被控集资诈骗。")
    receipt = accepted(post_documents.sync(CORPUS, client=client, body=DocumentBatch([late])))
    print(f"The late report's case: {receipt.items[0].case_id}")
    accepted(delete_corpus.sync(CORPUS, client=client))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
