import numpy as np

from ownwords.models.masks import load_masks, pack, save_masks, unpack


def test_masks_come_back_from_shards_whole_and_sorted_even_if_a_shard_is_empty(tmp_path):
    draw = np.random.default_rng(0)
    masks = {
        user: {"a": draw.random((3, 7)) < 0.5, "b": draw.random((2, 3)) < 0.5} for user in "xyz"
    }
    shards = [tmp_path / str(number) for number in range(3)]
    for folder, users in zip(shards, ["zx", "", "y"], strict=True):
        folder.mkdir()
        save_masks(folder, {user: pack(masks[user]) for user in users})
    loaded = load_masks(shards)
    assert list(loaded) == ["x", "y", "z"]
    assert len(loaded["x"]["a"][2]) == 3  # 21 edges
    np.testing.assert_equal({user: unpack(packed) for user, packed in loaded.items()}, masks)
