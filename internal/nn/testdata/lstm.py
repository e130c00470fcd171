"""Write lstm.json: the outputs, loss and gradients of two stacked LSTM layers under a Laplace mixture.

Usage: python lstm.py > lstm.json
"""

import json

import torch
from torch import Tensor, nn
from torch import distributions as D

ROWS, STEPS, CHANNELS, NUMBERS, UNITS, COMPONENTS, FLOOR = 5, 6, 2, 3, 4, 2, 1e-3

torch.set_default_dtype(torch.float64)
torch.manual_seed(0)
lstm, last = nn.LSTM(CHANNELS, UNITS, num_layers=2, batch_first=True), nn.Linear(UNITS + NUMBERS, 3 * COMPONENTS)
x, y = torch.randn(ROWS, STEPS * CHANNELS + NUMBERS, requires_grad=True), torch.randn(ROWS)

hidden = lstm(x[:, : STEPS * CHANNELS].view(ROWS, STEPS, CHANNELS))[0][:, -1]
outputs = last(torch.cat([hidden, x[:, STEPS * CHANNELS :]], 1))
logit, center, log_scale = outputs.split(COMPONENTS, 1)
loss = -D.MixtureSameFamily(D.Categorical(logits=logit), D.Laplace(center, FLOOR + log_scale.exp())).log_prob(y).sum()
loss.backward()


def flat(gradient: bool) -> list[float]:
    """Lay the weights or their gradient out as package nn does, whose one bias is the sum of PyTorch's two."""

    def of(weights: Tensor) -> Tensor:
        return weights.grad if gradient and weights.grad is not None else weights.detach()

    blocks = []
    for layer in range(lstm.num_layers):
        by_input, by_hidden, bias, second = (of(getattr(lstm, f"{name}_l{layer}")) for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh"))
        blocks.append(torch.column_stack([by_input, by_hidden, bias if gradient else bias + second]))
    blocks.append(torch.vstack([of(last.weight).T, of(last.bias)]))
    return torch.cat([block.flatten() for block in blocks]).tolist()


assert x.grad is not None
print(json.dumps({"x": x.tolist(), "y": y.tolist(), "weights": flat(False), "outputs": outputs.tolist(),
                  "loss": loss.item(), "gradient": flat(True), "byInputs": x.grad.tolist()}))
