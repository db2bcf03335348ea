"""Takes a small convolutional net forward and backward on the emulator, and again on tinygrad's CPU device.

The CPU device needs clang. The variable CC can name it.
"""

import numpy as np
from tinygrad import Context, Tensor

import wavec.tinygrad


def step() -> list[Tensor]:
    """The loss, and the gradient of each weight."""
    random = np.random.default_rng(0)
    shapes = [(4, 1, 12, 12), (4, 1, 3, 3), (8, 4, 3, 3), (72, 10)]
    images, *weights = (Tensor(random.standard_normal(shape, np.float32) / 2) for shape in shapes)
    features = images.conv2d(weights[0]).relu().max_pool2d().conv2d(weights[1]).tanh()
    loss = (features.flatten(1) @ weights[2]).sparse_categorical_crossentropy(Tensor([3, 1, 4, 1]))
    results = [loss, *loss.gradient(*weights)]
    Tensor.realize(*results)
    return results


if __name__ == "__main__":
    with wavec.tinygrad.emulate("gfx1100"):
        emulated = [result.numpy() for result in step()]
    with Context(DEV="CPU"):
        expected = [result.numpy() for result in step()]
    for found, wanted in zip(emulated, expected, strict=True):
        np.testing.assert_allclose(found, wanted, rtol=1e-4, atol=1e-5)
    print(f"loss {emulated[0]:.4f} on the emulator, {expected[0]:.4f} on the CPU")
