"""Reading handwriting: find the digits in a picture, and train a network that names them.

`reading.py` runs these steps, in this order.

| File                      | Step                                                               |
|---------------------------|--------------------------------------------------------------------|
| `pictures.py`             | Decode the picture, turn it upright, and make it grey              |
| `paper.py`                | Measure each pixel against the paper, and take away ruled lines    |
| `ink.py`, `cropping.py`   | Try dark and light ink and several pens, for a sample of writing   |
| `writing.py`              | Find all the strokes that are like the sample                      |
| `joining.py`              | Join strokes into digits, and put those in reading order           |
| `leftovers.py`            | Refuse the picture if writing or a sign would be left out          |
| `counting.py`             | Ask how many digits each shape holds, and cut it or refuse         |
| `mnist.py`                | Give each digit the pen, the size and the place that MNIST's have  |

`masks.py` and `strokes.py` measure shapes for them. `distortions.py` and `training.py` make the
network.
"""

from nncourse.reader.reading import stages

__all__ = ["stages"]
