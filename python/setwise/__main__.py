"""The start of the `setwise` command."""

import atexit
import io
import os
import signal
import sys


def run() -> None:
    # Idle threads of numpy's would spin on the cores that the analysis needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives files and pipes an encoding that lacks many signs and names.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    try:
        from setwise.cli.main import main

        main(prog_name="setwise")
    except KeyboardInterrupt:
        sys.exit(1)


def _interrupt(*_: object) -> None:
    # A shell stops its loop only for a program that the signal itself has ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    atexit.register(signal.raise_signal, signal.SIGINT)
    raise KeyboardInterrupt


if __name__ == "__main__":
    run()
