import torch

from train.rounding import LARGEST_STEP, compensate


def test_errors_cancel_where_inputs_move_together():
    torch.manual_seed(0)
    inputs = torch.randn(2000, 8) @ torch.randn(8, 72) + 0.2 * torch.randn(2000, 72)
    weights = (20 * torch.randn(16, 72)).clamp(-LARGEST_STEP, LARGEST_STEP)
    rounded = compensate(weights, inputs.T @ inputs)
    assert torch.equal(rounded, rounded.round()) and rounded.abs().max() <= LARGEST_STEP
    jointly, singly = ((inputs @ (w - weights).T).norm() for w in (rounded, weights.round()))
    assert jointly < 0.6 * singly
