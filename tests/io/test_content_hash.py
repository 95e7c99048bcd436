import numpy as np
import pytest
from pydantic import BaseModel

from drone_nav.io.content_hash import compute_content_hash
from drone_nav.task.plan import Land, Plan, TakeOff


def test_different_values_have_different_hashes():
    values = [None, 0, 0.5, False, "", "0", "None", "\ud800", b"", b"0", [], [[]], [[], []], {}]
    values += [["a", "b"], ["ab"], ["b", "a"], [["a"], "b"], {"a": "b"}, {"b": "a"}, {"a", "b"}]
    values += [np.zeros(2), np.zeros((1, 2)), np.zeros(2, int), np.zeros(4, np.float32)]
    values += [Plan(steps=(Land(),)), Plan(steps=(TakeOff(),))]
    assert len(set(map(compute_content_hash, values))) == len(values)


def test_hash_ignores_key_order_memory_layout_and_file_names(tmp_path):
    array = np.arange(6).reshape(2, 3)
    (first := tmp_path / "first").write_text("same")
    (second := tmp_path / "second").write_text("same")
    expected = compute_content_hash({"a": array, "b": first})
    assert compute_content_hash({"b": second, "a": np.asfortranarray(array)}) == expected
    second.write_text("changed")
    assert compute_content_hash({"a": array, "b": second}) != expected


def test_new_optional_field_does_not_change_a_stored_hash():
    class Old(BaseModel):
        x: int

    class New(Old):
        y: int | None = None

    hashes = [compute_content_hash(model) for model in (Old(x=1), New(x=1), New(x=1, y=1))]
    assert hashes[0] == hashes[1] != hashes[2]


def test_unknown_type_is_an_error():
    with pytest.raises(TypeError, match="object"):
        compute_content_hash([object()])
