import numpy as np

from lsc_core.corpus.labels import Labels, columns_to_arrays, pop_columns


def test_labels_are_gathered_and_stored_with_each_value_once():
    labels = Labels()
    labels.extend([{"genre": "news"}, None])
    labels.extend([{"country": "Perú", "genre": "news"}])
    columns = labels.select(np.array([2, 1, 0]))
    assert columns == {"genre": ["news", "", "news"], "country": ["Perú", "", ""]}
    arrays = columns_to_arrays(columns)
    assert (again := pop_columns(arrays)) == columns
    assert again["genre"][0] is again["genre"][2]
    assert not arrays
