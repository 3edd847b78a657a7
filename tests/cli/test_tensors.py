"""/api/tensor and /api/tensor/stats, against numpy."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tailrace as tr
from media import logged

NAMES = ["batch", "z", "y", "x"]
VOLUME = np.arange(2 * 3 * 4 * 5, dtype=np.int16).reshape(2, 3, 4, 5)


def test_any_two_dimensions(tmp_path):
    indices = [1, 2, 0, 3]
    with logged(tmp_path, tr.Tensor(VOLUME, NAMES)) as ask:
        for rows, columns in itertools.permutations(range(4), 2):
            found = ask("tensor", dimensions=[NAMES[rows], columns], indices=indices)
            fixed = tuple(index for n, index in enumerate(indices) if n not in (rows, columns))
            expected = np.moveaxis(VOLUME, (rows, columns), (-2, -1))[fixed]
            assert_array_equal(found["slice"], expected, strict=True)
            assert found["dimensions"] == [rows, columns]
        default = ask("tensor")
        assert_array_equal(default["slice"], VOLUME[0, 0])
        assert (default["shape"], default["dimension_names"]) == ([2, 3, 4, 5], NAMES)
        assert_array_equal(ask("tensor", indices=[1, 1, 0, 0])["slice"], VOLUME[1, 1])


def test_few_dimensions_and_no_elements(tmp_path):
    arrays = [np.array(7.5), np.arange(3.0), np.zeros((0, 4))]
    with logged(tmp_path, *map(tr.Tensor, arrays)) as ask:
        for n, array in enumerate(arrays):
            assert_array_equal(ask("tensor", at=10 * n)["slice"], np.atleast_2d(array), strict=True)
            assert ask("tensor/stats", at=10 * n)["channels"][0]["count"] == array.size


def test_every_element_type(tmp_path):
    numbers = np.random.default_rng(1).uniform(-120, 120, (6, 50))
    arrays = [numbers > 0, *(numbers.astype(f"float{bits}") for bits in (16, 32, 64))]
    for bits in (8, 16, 32, 64):
        arrays += [numbers.astype(f"int{bits}"), abs(numbers).astype(f"uint{bits}")]
    arrays.append(np.arange(2**16, dtype=np.uint16).view(np.float16).reshape(256, 256)[:140])
    with logged(tmp_path, *map(tr.Tensor, arrays)) as ask:
        for n, array in enumerate(arrays):
            assert_array_equal(ask("tensor", at=10 * n)["slice"], array, strict=True)
            (found,) = ask("tensor/stats", at=10 * n)["channels"]
            finite = array[np.isfinite(array)].astype(float)
            assert (found["min"], found["max"]) == (finite.min(), finite.max())
            assert found["mean"] == pytest.approx(finite.mean())
            assert sum(found["histogram"]) == found["count"] == finite.size


def test_wrong_choices(tmp_path):
    with logged(tmp_path, tr.Tensor(VOLUME, NAMES)) as ask:
        assert '"batch"' in ask.error("tensor", 404, dimensions=["bach", "x"])
        for cause, request in [
            ("has no dimension 4", {"dimensions": [0, 4]}),
            ("two different dimensions", {"dimensions": [3, "x"]}),
            ("two different dimensions", {"dimensions": [0]}),
            ("dimension 1 has size 3, and no index 3", {"indices": [0, 3, 0, 0]}),
            ("no index -1", {"indices": [-1, 0, 0, 0]}),
            ("1 value for 4 dimensions", {"indices": [0]}),
            ("array of integers", {"indices": ["z"]}),
        ]:
            assert cause in ask.error("tensor", 400, **request)
        assert 'not an image: it has no text named "encoding"' in ask.error("image")
