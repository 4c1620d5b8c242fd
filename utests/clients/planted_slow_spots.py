"""Counts Collatz steps, with a debugging option left on and a clumsy way to read."""

import numpy as np
import pyopencl as cl

SOURCE = """
kernel void collatz(global uint* steps) {
  uint count = 0;
  for (uint n = get_global_id(0) + 1; n != 1; n = n % 2 ? 3 * n + 1 : n / 2) ++count;
  steps[get_global_id(0)] = count;
}
"""
COUNT = 100_000


def main() -> None:
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    program = cl.Program(queue.context, SOURCE).build("-cl-opt-disable")
    steps = cl.Buffer(queue.context, cl.mem_flags.WRITE_ONLY, 4 * COUNT)
    program.collatz(queue, (COUNT,), None, steps)
    rows = np.empty((COUNT // 100, 100), np.uint32)
    for index, row in enumerate(rows):
        cl.enqueue_copy(queue, row, steps, src_offset=index * row.nbytes)
    print(f"longest: {rows.max()}")


if __name__ == "__main__":
    main()
