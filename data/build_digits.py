"""Build digits_train.npz and digits_test.npz from MNIST's four unpacked IDX files."""

import argparse
from pathlib import Path

import numpy as np

PER_DIGIT = 500


def read_idx(path: Path, item_shape: tuple[int, ...]) -> np.ndarray:
    """The items of an IDX file of unsigned bytes, such as (count, 28, 28) images."""
    content = path.read_bytes()
    dimensions = 1 + len(item_shape)
    header = 4 + 4 * dimensions
    if len(content) < header or content[:4] != bytes([0, 0, 8, dimensions]):
        raise ValueError(f"{path} is not an IDX file of MNIST. If it is compressed, unpack it.")
    shape = (int.from_bytes(content[4:8]), *item_shape)
    if len(content) - header != np.prod(shape):
        raise ValueError(f"{path} is cut off or damaged: it should hold an array of shape {shape}.")
    return np.frombuffer(content, np.uint8, offset=header).reshape(shape)


def read_mnist(folder: Path, prefix: str) -> tuple[np.ndarray, np.ndarray]:
    """Images (m, 28, 28) and labels (m,). `prefix` is "train" or "t10k"."""
    images = read_idx(folder / f"{prefix}-images-idx3-ubyte", (28, 28))
    return images, read_idx(folder / f"{prefix}-labels-idx1-ubyte", ())


def build(mnist: Path, out: Path) -> None:
    images, labels = read_mnist(mnist, "train")
    test_images, test_labels = read_mnist(mnist, "t10k")
    chosen = np.concatenate([np.flatnonzero(labels == digit)[:PER_DIGIT] for digit in range(10)])
    np.savez_compressed(out / "digits_train.npz", images=images[chosen], labels=labels[chosen])
    np.savez_compressed(out / "digits_test.npz", images=test_images, labels=test_labels)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist", type=Path, help="the folder that holds the IDX files")
    parser.add_argument("--out", type=Path, default=Path(__file__).parent)
    arguments = parser.parse_args()
    build(arguments.mnist, arguments.out)
