"""PyOpenCL's generated kernels, against NumPy."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from pyopencl import algorithm, clmath


def main() -> None:
    queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
    numbers = np.random.default_rng(1).integers(0, 1000, 100_003, dtype=np.int32)
    on_device = cl_array.to_device(queue, numbers)

    sines = clmath.sin(on_device.astype(np.float64)).get()
    np.testing.assert_allclose(sines, np.sin(numbers), atol=1e-14)
    assert cl_array.sum(on_device).get() == numbers.sum()
    np.testing.assert_array_equal(cl_array.cumsum(on_device).get(), numbers.cumsum())
    sort = algorithm.RadixSort(queue.context, "int *keys", "keys[i]", ["keys"])
    (ordered,), _ = sort(on_device, key_bits=10)
    np.testing.assert_array_equal(ordered.get(), np.sort(numbers))


if __name__ == "__main__":
    main()
