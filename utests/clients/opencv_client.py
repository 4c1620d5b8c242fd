"""OpenCV's filters on UMat, against its own host code."""

import cv2
import numpy as np

FILTERS = {
    "GaussianBlur": lambda image: cv2.GaussianBlur(image, (7, 7), 1.5),
    "blur": lambda image: cv2.blur(image, (5, 5)),
    "Sobel": lambda image: cv2.Sobel(image, cv2.CV_32F, 1, 0),
    "medianBlur": lambda image: cv2.medianBlur(image, 5),
    "dilate": lambda image: cv2.dilate(image, np.ones((5, 5), np.uint8)),
    "resize": lambda image: cv2.resize(image, (1001, 703)),
    "equalizeHist": cv2.equalizeHist,
    "pyrDown": cv2.pyrDown,
}


def main() -> None:
    assert cv2.ocl.useOpenCL()
    image = np.random.default_rng(1).integers(0, 256, (1080, 1920), dtype=np.uint8)
    for name, apply in FILTERS.items():
        found = apply(cv2.UMat(image)).get().astype(float)
        # The two round their fixed-point weights differently.
        np.testing.assert_allclose(found, apply(image), atol=2, err_msg=name)


if __name__ == "__main__":
    main()
