"""From a file, a PIL image or an array to grey levels."""

import io
import math
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import IO, cast

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageOps
from scipy import ndimage

from nncourse.support import inputs
from nncourse.support.inputs import Array

Photo = str | PathLike[str] | bytes | memoryview | IO[bytes] | Image.Image | ArrayLike

FORMATS = ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "GIF", "BMP", "TIFF", "PPM"]
MOST_PIXELS = 120_000_000
FEWEST_ROWS = 8
ENOUGH = 1400 * 1050  # pixels, to see a small digit on a whole page
DAMAGE = (OSError, SyntaxError, EOFError, RuntimeError, TypeError, ValueError, struct.error)
TOO_LARGE = f"The limit is {MOST_PIXELS // 10**6} megapixels: crop or shrink the picture."


def check_size(width: int, height: int) -> None:
    """Refuse a picture that is too large to read, or too small to hold a digit."""
    size = f"The picture is {width:,} by {height:,} pixels."
    if width * height > MOST_PIXELS:
        raise ValueError(f"{size} {TOO_LARGE}")
    if height < FEWEST_ROWS or width < 2:
        raise ValueError(f"{size} A digit needs at least 2 by {FEWEST_ROWS}.")


def reduction(width: int, height: int) -> int:
    """Return how many times smaller each side may become, and leave ENOUGH pixels."""
    return max(1, math.isqrt(width * height // ENOUGH))


@contextmanager
def in_plain_words() -> Iterator[None]:
    """Turn Pillow's complaints about a file into ValueErrors that say what to do."""
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            yield
    except Image.DecompressionBombError:
        raise ValueError(f"The picture is too large. {TOO_LARGE}") from None
    except Image.UnidentifiedImageError:
        raise ValueError(
            "The file is damaged, or is not a picture in a format such as JPEG, PNG, HEIC, WebP, "
            "GIF, BMP or TIFF. If it is PDF or SVG, export it as JPEG or PNG."
        ) from None
    except DAMAGE as error:
        raise ValueError(f"The picture is damaged or cut off ({error}). Save it again.") from None


def pixels_of(image: Image.Image) -> Array:
    """Return an image's pixels (rows, columns, channels), upright and not far above ENOUGH."""
    check_size(*image.size)
    if image.mode.startswith(("I", "F")):  # more than 8 bits, which RGB would clip
        mode = "F"
    else:
        mode = "RGBA" if image.has_transparency_data else "RGB"
    with in_plain_words():
        image = ImageOps.exif_transpose(image).convert(mode)
    return np.atleast_3d(np.asarray(image.reduce(reduction(*image.size))))


def decoded(file: IO[bytes]) -> Array:
    """Return the pixels (rows, columns, channels) of an open file."""
    from pi_heif import register_heif_opener  # only files need it

    if file.seekable() and file.seek(0, io.SEEK_END) == 0:
        raise ValueError("The file is empty: it was damaged, or was never saved. Save it again.")
    Image.init()
    register_heif_opener()
    with in_plain_words():  # this reads only the header
        image = Image.open(file, formats=[name for name in FORMATS if name in Image.OPEN])
    with image:
        check_size(*image.size)
        step = reduction(*image.size)
        image.draft(None, (image.width // step or 1, image.height // step or 1))  # a quicker JPEG
        return pixels_of(image)


def as_pixels(picture: Photo) -> Array:
    """Return a picture's pixels (rows, columns, channels), on any scale."""
    if isinstance(picture, str | PathLike):
        with Path(picture).expanduser().open("rb") as file:
            return decoded(file)
    if isinstance(picture, bytes | bytearray | memoryview):
        return decoded(io.BytesIO(picture))
    if isinstance(picture, Image.Image):
        return pixels_of(picture)
    if hasattr(picture, "read"):
        return decoded(cast(IO[bytes], picture))
    shape = np.shape(picture)
    if len(shape) < 2 or shape[2:] not in [(), (1,), (2,), (3,), (4,)]:
        advice = " For a row of X, pass x.reshape(20, 20)." if shape == (400,) else ""
        raise ValueError(
            "The picture should be a path, a file, a PIL image, or an array of shape (rows, "
            f"columns) or (rows, columns, channels), but it is {type(picture).__name__} of shape "
            f"{shape}.{advice}"
        )
    check_size(shape[1], shape[0])
    return np.atleast_3d(picture)


def resized(image: Array, scale: float) -> Array:
    """Return a grey image with each side multiplied by `scale`, as float32."""
    if scale == 1:
        return image.astype(np.float32)
    height, width = (max(1, round(side * scale)) for side in image.shape)
    method = Image.Resampling.BOX if scale < 0.5 else Image.Resampling.BICUBIC
    return np.array(Image.fromarray(image.astype(np.float32)).resize((width, height), method))


def brightness(colours: Array) -> Array:
    """Return the brightness of one channel or of three, as the eye sees it.

    If one colour tells ink from paper much better, as blue does for yellow on white, it is used.
    """
    if len(colours) == 1:
        return colours[0]
    red, green, blue = colours
    seen = 0.3 * red + 0.59 * green + 0.11 * blue
    best = max(colours, key=np.ptp)
    return best if np.ptp(best) > 2 * np.ptp(seen) else seen


def is_sheet(grey: Array, solid: Array) -> bool:
    """Return whether the solid part is a picture, turned or trimmed, and not itself the writing."""
    from_left = np.maximum.accumulate(solid, axis=1)
    from_right = np.maximum.accumulate(solid[:, ::-1], axis=1)[:, ::-1]
    has_no_holes = solid.sum() > 0.95 * np.sum(from_left & from_right)
    longer_side = max(solid.any(axis=0).sum(), solid.any(axis=1).sum())
    is_broad = solid.sum() > 0.45 * longer_side**2
    has_marks = np.ptp(grey[solid]) > 0.1 * grey[solid].max() + 0.02 * grey.max()
    return has_no_holes and (is_broad or has_marks)


def without_transparency(grey: Array, alpha: Array) -> Array:
    """Return grey levels with paper wherever `alpha`, from 0 to 1, says that there is nothing."""
    # The rim is left out, since it is often blended with black.
    solid = ndimage.minimum_filter(alpha, 5, mode="nearest") > 0.9
    if not solid.any() or not is_sheet(grey, solid):
        return 1 - alpha  # strokes of any colour on nothing
    # Carry the paper on outwards. Any one colour would make an edge, where the light is uneven.
    nearest = ndimage.distance_transform_edt(~solid, return_distances=False, return_indices=True)
    return grey[tuple(nearest)]


def grey_levels(picture: Photo) -> Array:
    """Return a picture's grey levels (rows, columns), from 0 for black to at most 1."""
    planes = np.moveaxis(as_pixels(picture), 2, 0)
    if planes.dtype != np.uint8:  # which needs no check, and would grow eightfold in it
        planes = inputs.as_finite(planes, "The picture")
    step = reduction(*planes.shape[1:])
    channels = np.array([resized(plane, 1 / step) for plane in planes])
    grey = brightness(channels[: 3 if len(channels) > 2 else 1])
    if len(channels) in (2, 4) and np.ptp(channels[-1]) > 0:
        grey = without_transparency(grey, channels[-1] / channels[-1].max())
    grey = grey - min(grey.min(), 0)
    return grey / (grey.max() or 1)
