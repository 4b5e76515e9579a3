"""`views.images` rejects arrays that it cannot draw."""

import numpy as np
import pytest

from emlib import views


@pytest.mark.parametrize(
    ("pixels", "pattern"), [(np.ones(5), "not a square"), (np.full(4, 16.0), "from 0 to 1")]
)
def test_images_rejects_invalid_pixels(pixels, pattern):
    with pytest.raises(ValueError, match=pattern):
        views.images({"a": pixels}, "")
