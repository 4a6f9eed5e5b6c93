import plain
import tiny
import torch
from hypothesis import given
from hypothesis import strategies as st

from ownwords.learning.descent import gradients_of, tracked
from ownwords.learning.pruning import algorithm_1, private_layers, prune, retrain

# Three inputs, three nodes a, three nodes b, one output. A row holds the edges into one node.
LOW = torch.tensor([[0.9, 0.0, -0.6], [0.9, 0.9, 0.9], [0.1, 0.5, 0.7]])
MIDDLE = torch.tensor([[-0.8, 0.2, 0.1], [0.1, 0.3, 0.2], [0.0, -0.4, 0.6]])
TOP = torch.tensor([[0.0, 0.1, 0.9]])


def test_algorithm_1_matches_a_hand_worked_network():
    low, middle, top = algorithm_1([LOW, MIDDLE, TOP], 0.5, whole_nodes=False)
    assert top.tolist() == [[1, 1, 1]]  # whole, however small its weights
    assert middle.tolist() == [[1, 0, 0], [0, 0, 0], [0, 0, 1]]  # by magnitude
    # Nothing reads a2, so its strong edges go; 0.5 does not exceed the threshold.
    assert low.tolist() == [[1, 0, 1], [0, 0, 0], [0, 0, 1]]


def test_the_authors_variant_keeps_every_edge_between_kept_nodes():
    low, middle, _ = algorithm_1([LOW, MIDDLE, TOP], 0.5, whole_nodes=True)
    assert middle.tolist() == [[1, 0, 1]] * 3
    assert low.tolist() == [[1, 0, 1], [0, 0, 0], [1, 0, 1]]


@given(seed=st.integers(0, 1000), threshold=st.floats(0, 2.5))
def test_algorithm_1_equals_the_papers_loop_over_edges(seed, threshold):
    draw = torch.Generator().manual_seed(seed)
    layers = [torch.randn(shape, generator=draw) for shape in [(5, 4), (4, 5), (3, 4), (2, 3)]]
    kept, nodes = algorithm_1(layers, threshold, whole_nodes=False), range(3)
    for depth in (2, 1, 0):
        below = range(layers[depth].shape[1])
        edges = {(i, j) for i in nodes for j in below if abs(layers[depth][i, j]) > threshold}
        assert set(map(tuple, kept[depth].nonzero().tolist())) == edges
        nodes = {j for _, j in edges}


def test_retraining_is_gradient_descent_with_l1_on_the_private_matrices_alone():
    network, weights = tiny.model()
    support, options = tiny.dialogues(3), tiny.config(prune={"passes": 2, "l1": 0.05}).prune
    expected = weights
    for part in [support[:2], support[2:]] * 2:
        expected = tracked(expected)
        penalty = sum(expected[f"private.{layer}.weight"].abs().sum() for layer in (0, 2, 4, 6))
        gradients = gradients_of(plain.losses(expected, part).mean() + 0.05 * penalty, expected)
        expected = {k: w - options.learning_rate * gradients[k] for k, w in expected.items()}
    torch.testing.assert_close(retrain(network, weights, support, options), expected)


def test_pruning_leaves_the_weights_as_they_were():
    network, weights = tiny.model()
    before = {name: weight.clone() for name, weight in weights.items()}
    structure = prune(network, weights, tiny.dialogues(3), tiny.config().prune)
    assert list(structure.mask) == private_layers(weights)
    torch.testing.assert_close(weights, before, rtol=0, atol=0)
