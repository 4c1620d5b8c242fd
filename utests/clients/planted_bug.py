"""Smooths a signal, and forgets that its ends have only one neighbour."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

SOURCE = """
kernel void smooth(global float* out, global const float* in) {
  int i = get_global_id(0);
  out[i] = (in[i - 1] + in[i] + in[i + 1]) / 3;
}

kernel void wave(global float* out, float step) {
  out[get_global_id(0)] = sin(step * get_global_id(0));
}
"""


def main() -> None:
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    program = cl.Program(queue.context, SOURCE).build()
    signal = cl_array.empty(queue, 1000, np.float32)
    smoothed = cl_array.empty_like(signal)
    program.wave(queue, signal.shape, None, signal.data, np.float32(0.01))
    program.smooth(queue, signal.shape, None, smoothed.data, signal.data)
    print(f"middle: {smoothed.get()[500]:.4f}")


if __name__ == "__main__":
    main()
