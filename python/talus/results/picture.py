"""A frame as a picture that a notebook shows."""
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from talus.results.errors import RunError

# The package need not be on the child's path. Under xvfb-run the script is started again, so it is a file.
SCRIPT = f"""import sys
sys.path.insert(0, {str(Path(__file__).resolve().parents[2])!r})
from talus.results.render.command import main
main()
"""


@dataclass(repr=False)
class Picture:
    png: bytes

    def _repr_png_(self) -> bytes:
        return self.png

    def save(self, path: str | Path) -> None:
        Path(path).write_bytes(self.png)


def picture_of(folder: Path, options: dict[str, Any]) -> Picture:
    """It is drawn in a process of its own, since VTK ends one that has no display."""
    words = [word for key, value in options.items() if value is not False
             for word in (f"--{key}", *([] if value is True else map(str, np.ravel(value))))]
    with tempfile.TemporaryDirectory() as scratch:
        script, output = Path(scratch, "render.py"), Path(scratch, "frame.png")
        script.write_text(SCRIPT, encoding="utf-8")
        done = subprocess.run([sys.executable, script, folder, "-o", output, *words], capture_output=True, text=True)
        if done.returncode:
            raise RunError((done.stdout + done.stderr).strip().splitlines()[-1].removeprefix("render.py: "))
        return Picture(output.read_bytes())
