"""The start of the `setwise` command."""

import atexit
import gc
import os
import sys
import threading


def run() -> None:
    # A command's objects mostly live to its end, so looking among them for garbage is wasted.
    gc.set_threshold(500_000)
    # Idle threads of numpy's would spin on the cores that the analysis needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    succeeded = threading.Event()
    # The first to be registered runs last, so every library has cleaned up by then.
    atexit.register(_leave_at_once, succeeded)
    from setwise.cli.main import main

    try:
        main(prog_name="setwise")
    except SystemExit as end:
        if not end.code:
            succeeded.set()
        raise


def _leave_at_once(succeeded: threading.Event) -> None:
    """Taking pandas apart, object by object, would add a twentieth to a command's time."""
    if succeeded.is_set():
        for stream in filter(None, [sys.stdout, sys.stderr]):
            stream.flush()
        os._exit(0)


if __name__ == "__main__":
    run()
