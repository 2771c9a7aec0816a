"""A release's texts as numbers, so that each distinct one is held and worked on once."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


class TextNumbers:
    """0 stands for the empty text and for null."""

    def __init__(self) -> None:
        self.numbers = {"": 0}

    def __call__(self, strings: pa.Array | pa.ChunkedArray) -> np.ndarray:
        encoded = whole(strings).dictionary_encode()
        numbers = [self.numbers.setdefault(text, len(self.numbers)) for text in encoded.dictionary.to_pylist()]
        return np.array([*numbers, 0], np.int32)[encoded.indices.fill_null(len(numbers)).to_numpy()]

    def rows(self, lists: pa.Array | pa.ChunkedArray, width: int) -> np.ndarray:
        """[lists, width], padded at the end."""
        lengths = pc.list_value_length(lists).to_numpy()
        return into_rows(self(pc.list_flatten(lists)), np.arange(width) < lengths[:, None])


def into_rows(values: np.ndarray, filled: np.ndarray) -> np.ndarray:
    """An array of zeros with `values` where `filled` is true."""
    rows = np.zeros(filled.shape, values.dtype)
    rows[filled] = values
    return rows


def whole(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
