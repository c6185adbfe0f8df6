"""Puts rich text on the clipboard, with the system's own tool."""

import os
import shutil
import subprocess
import sys

from tgpress.model.diagnostic import failure


def copy_html(html: str, plain: str) -> None:
    # Character references keep the word joiner whatever encoding the tool assumes.
    data = html.encode("ascii", "xmlcharrefreplace")
    for command, feed in _tools(data, plain):
        if shutil.which(command[0]):
            # X11's and Wayland's tools stay behind to serve the clipboard, holding any pipe open.
            quiet = subprocess.DEVNULL
            if subprocess.run(command, input=feed, stdout=quiet, stderr=quiet).returncode == 0:
                return
    hint = "install wl-clipboard or xclip, or make the message by hand: run without --copy"
    raise failure("the clipboard can't be reached", hint)


def _tools(html: bytes, plain: str) -> list[tuple[list[str], bytes]]:
    both = (
        f"{{«class HTML»:«data HTML{html.hex()}», «class utf8»:«data utf8{plain.encode().hex()}»}}"
    )
    by_system = {
        "darwin": [(["osascript", "-"], f"set the clipboard to {both}".encode())],
        "win32": [
            (["powershell", "-NoProfile", "-Command", "$input | Set-Clipboard -AsHtml"], html)
        ],
    }
    unix = [
        ["wl-copy", "--type", "text/html"],
        ["xclip", "-selection", "clipboard", "-t", "text/html"],
    ]
    ordered = unix if os.environ.get("WAYLAND_DISPLAY") else unix[::-1]
    return by_system.get(sys.platform) or [(command, html) for command in ordered]
