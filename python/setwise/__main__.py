"""The start of the `setwise` command."""

import atexit
import gc
import os
import signal
import sys


def run() -> None:
    # A command's objects mostly live to its end, so looking among them for garbage is wasted.
    gc.set_threshold(500_000)
    # Idle threads of numpy's would spin on the cores that the analysis needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    ending = _Ending()
    # The first to be registered runs last, so every library has cleaned up by then.
    atexit.register(ending.leave)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, ending.interrupt)
    try:
        from setwise.cli.main import main

        main(prog_name="setwise")
    except KeyboardInterrupt:
        sys.exit(1)
    except SystemExit as end:
        ending.has_succeeded = not end.code
        raise


class _Ending:
    has_succeeded = was_interrupted = False

    def interrupt(self, *_: object) -> None:
        self.was_interrupted = True
        raise KeyboardInterrupt

    def leave(self) -> None:
        if self.was_interrupted:
            # A shell stops its loop only for a program that the signal itself has ended.
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            signal.raise_signal(signal.SIGINT)
        if self.has_succeeded:
            for stream in filter(None, [sys.stdout, sys.stderr]):
                stream.flush()
            # Taking pandas apart, object by object, would add a twentieth to the command's time.
            os._exit(0)


if __name__ == "__main__":
    run()
