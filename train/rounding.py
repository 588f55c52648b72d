"""Rounds the weights of an int8 file so that their errors cancel.

Rounding each to the nearest of 129 steps costs a detector about 0.01 of its AP50. Here the weights that are still to
be rounded make up for each error, as far as their inputs move together (Frantar and others, arXiv 2210.17323).
"""

from collections.abc import Iterable

import numpy as np
import onnx
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from onnx import numpy_helper
from torch import Tensor

from .inference import session_of

LARGEST_STEP = 64  # of a seven-bit weight
PLACES_A_SIDE = 24  # at which a picture's inputs are sampled; more take longer
DAMPING = 0.01  # of the inputs' mean square: less trusts the sample further


def round_jointly(exact: onnx.ModelProto, quantised: onnx.ModelProto, batches: Iterable[NDArray[np.float32]]) -> None:
    """Rewrites the quantised model's plain convolutions, keeping their steps."""
    floats, stored = ({tensor.name: tensor for tensor in model.graph.initializer} for model in (exact, quantised))
    convolutions = [
        node
        for node in exact.graph.node
        if node.op_type == "Conv" and f"{node.input[1]}_quantized" in stored and attribute(node, "group").i == 1
    ]
    for node, moments in zip(convolutions, input_moments(exact, convolutions, batches), strict=True):
        name = node.input[1]
        weights, steps = (torch.tensor(numpy_helper.to_array(t)) for t in (floats[name], stored[f"{name}_scale"]))
        rounded = compensate(weights.flatten(1) / steps[:, None], moments)
        stored[f"{name}_quantized"].raw_data = rounded.to(torch.int8).numpy().tobytes()


def attribute(node: onnx.NodeProto, name: str) -> onnx.AttributeProto:
    return next(a for a in node.attribute if a.name == name)


def input_moments(
    model: onnx.ModelProto, convolutions: list[onnx.NodeProto], batches: Iterable[NDArray[np.float32]]
) -> list[Tensor]:
    """For each convolution, the summed products of every two of a filter's inputs."""
    probed, names = onnx.ModelProto(), [node.input[0] for node in convolutions]
    probed.CopyFrom(model)
    probed.graph.output.extend(onnx.ValueInfoProto(name=name) for name in dict.fromkeys(names))
    session = session_of(probed.SerializeToString())
    moments = [torch.zeros(())] * len(convolutions)
    for batch in batches:
        for i, (node, values) in enumerate(zip(convolutions, session.run(names, {"images": batch}), strict=True)):
            kernel, dilation, pads = (tuple(attribute(node, a).ints[:2]) for a in ("kernel_shape", "dilations", "pads"))
            patches = F.unfold(torch.tensor(values), kernel, dilation, pads, max(1, values.shape[2] // PLACES_A_SIDE))
            rows = patches.transpose(1, 2).flatten(0, 1)
            moments[i] = moments[i] + rows.T @ rows
    return moments


def compensate(weights: Tensor, moments: Tensor) -> Tensor:
    """Rounds [filters, inputs], which is in steps, one input at a time."""
    damped = moments.double() + torch.eye(len(moments)) * (DAMPING * moments.diagonal().mean() + 1e-9)
    spill = torch.linalg.cholesky(torch.cholesky_inverse(torch.linalg.cholesky(damped)), upper=True).float()
    columns = weights.T.clone(memory_format=torch.contiguous_format)
    for i, column in enumerate(columns):
        rounded = column.round().clamp(-LARGEST_STEP, LARGEST_STEP)
        columns[i + 1 :].addr_(spill[i, i + 1 :] / spill[i, i], column - rounded, alpha=-1)
        columns[i] = rounded
    return columns.T
