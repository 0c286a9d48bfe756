"""The start of the `setwise` command."""

import gc
import os


def run() -> None:
    # A command's objects mostly live to its end, so looking among them for garbage is wasted.
    gc.set_threshold(500_000)
    # Idle threads of numpy's would spin on the cores that the analysis needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    from setwise.cli.main import main

    try:
        main(prog_name="setwise")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
