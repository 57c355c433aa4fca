"""Saved models: what is written comes back, and damage gives a clear error."""

import json

import numpy as np
import pytest
from scipy.sparse import csr_array

from casetrace_models import METHODS, DataError, load
from casetrace_models.core import storage
from casetrace_models.core.storage import State, read_state, write_state


@pytest.fixture
def saved(tmp_path, quick_model):
    folder = tmp_path / "model"
    quick_model("kmeans", n_clusters=2).fit(["ferry tanker", "fraud court"]).save(folder)
    return folder


def edit(folder, change):
    values = json.loads((folder / "model.json").read_text())
    change(values)
    (folder / "model.json").write_text(json.dumps(values))


def test_values_and_arrays_come_back(tmp_path):
    transposed = np.arange(6, dtype=np.float32).reshape(2, 3).T
    state = State({"words": ["王某文", "\ud800"]}, {"dense": transposed, "empty": np.empty(0)})
    state.put_sparse("sparse", csr_array(transposed))
    write_state(state, tmp_path / "new" / "model")
    read = read_state(tmp_path / "new" / "model")
    assert read.values["words"] == state.values["words"]
    np.testing.assert_array_equal(read.arrays["dense"], transposed, strict=True)
    np.testing.assert_array_equal(read.sparse("sparse").toarray(), transposed, strict=True)
    assert read.arrays["empty"].shape == (0,)


def test_saving_again_replaces_the_model_and_leaves_nothing_beside_it(saved):
    write_state(State({"second": True}), saved)
    assert read_state(saved).values["second"]
    assert list(saved.parent.iterdir()) == [saved]


def test_a_failed_save_keeps_the_earlier_model(saved):
    with pytest.raises(TypeError):
        write_state(State({"not JSON": object()}), saved)
    assert load(saved).n_clusters_ == 2
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize("names", [["notes.txt"], ["notes.txt", "model.json"]])
def test_a_folder_with_other_files_is_not_overwritten(tmp_path, names):
    for name in names:
        (tmp_path / name).write_text("mine")
    with pytest.raises(DataError, match="not a saved model"):
        write_state(State(), tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_file_is_not_overwritten(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(DataError, match="is a file"):
        write_state(State(), tmp_path / "notes.txt")


@pytest.mark.parametrize("name", ["model.json", "arrays.safetensors"])
@pytest.mark.parametrize("content", [None, b"", b"[1]"])
def test_a_missing_or_broken_file(saved, name, content):
    (saved / name).unlink()
    if content is not None:
        (saved / name).write_bytes(content)
    with pytest.raises(DataError, match="not a readable saved model"):
        load(saved)


def test_one_changed_bit_in_the_arrays_is_noticed(saved):
    arrays = saved / "arrays.safetensors"
    content = arrays.read_bytes()
    arrays.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    with pytest.raises(DataError, match="has changed since it was saved"):
        load(saved)


def test_a_model_saved_without_a_checksum_still_loads(saved):
    edit(saved, lambda values: values.pop("arrays_sha256"))
    assert load(saved).n_clusters_ == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda values: values.update(format_version=storage.FORMAT_VERSION + 1), "Upgrade"),
        (lambda values: values.update(method="oracle"), "unknown method 'oracle'"),
        (lambda values: values.pop("vocabulary"), "lacks 'vocabulary'"),
    ],
)
def test_a_model_that_this_version_cannot_use(saved, change, message):
    edit(saved, change)
    with pytest.raises(DataError, match=message):
        load(saved)


def test_one_method_does_not_load_the_model_of_another(saved):
    with pytest.raises(DataError, match="kmeans, not ae"):
        METHODS["ae"].load(saved)
