"""The `flipmix` command."""

import os
import signal
import sys

from . import _core


def main() -> None:
    # The command handles Ctrl-C itself.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Without a desktop session, as on a cluster node, Mesa's device-select layer prints errors.
    if "XDG_RUNTIME_DIR" not in os.environ:
        os.environ["NODEVICE_SELECT"] = "1"
    _core.main(["flipmix", *sys.argv[1:]])


if __name__ == "__main__":
    main()
