"""The `flipmix` command."""

import signal
import sys

from . import _core


def main() -> None:
    # The command handles Ctrl-C itself.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _core.main(["flipmix", *sys.argv[1:]])


if __name__ == "__main__":
    main()
