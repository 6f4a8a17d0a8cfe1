"""The Dockerfile's steps without Docker, with a folder standing in for the image's root."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

_OWN_FOLDERS = re.compile(r"(?<![\w./])/(?=(opt|tmp|source|model)\b)")
# They would change this machine. uv is already beside the tests' Python.
_LEFT_OUT = ("apt-get ", "useradd ", "pip install ")
# Copying and byte-compiling every dependency takes longer than all the other steps together.
_QUICKER = {"UV_COMPILE_BYTECODE": "0", "UV_LINK_MODE": "symlink", "PYTHONDONTWRITEBYTECODE": ""}


class Image:
    def __init__(self, project, folder):
        self.folder, self.variables, self.settings = folder, {}, {}
        self._uv = shutil.which("uv", path=Path(sys.executable).parent)
        for name in ("source", "tmp"):
            (folder / name).mkdir()
        admitted = re.findall(r"^!(.+)", (project / ".dockerignore").read_text(), re.MULTILINE)
        for line in (project / "Dockerfile").read_text().splitlines():
            instruction, _, text = line.partition(" ")
            if instruction == "FROM":
                self.variables = {"PATH": os.defpath}
            elif instruction == "ENV":
                pairs = shlex.split(self._moved(text).replace("$PATH", self.variables["PATH"]))
                self.variables |= dict(pair.split("=", 1) for pair in pairs)
            elif instruction == "COPY" and not text.startswith("--from"):
                self._copy(project, admitted if text == ". ." else text.split()[:-1], admitted)
            elif instruction == "RUN" and not text.startswith(_LEFT_OUT):
                self._run(text)
            else:
                self.settings[instruction] = text

    def start(self, command, variables, **options):
        """As a container would: through the entry point, with nothing of this process's environment."""
        words = [*json.loads(self.settings["ENTRYPOINT"]), *command]
        environment = self.variables | variables
        return subprocess.Popen(list(map(self._moved, words)), env=environment, cwd=self.folder, **options)

    def is_healthy(self, port):
        check = json.loads(self.settings["HEALTHCHECK"].partition("CMD ")[2].replace("6066", str(port)))
        return subprocess.run(check, env=self.variables, capture_output=True).returncode == 0

    def _copy(self, project, names, admitted):
        for name in names:
            assert name in admitted
            if (project / name).is_dir():
                ignored = shutil.ignore_patterns("__pycache__")
                shutil.copytree(project / name, self.folder / "source" / name, ignore=ignored)
            else:
                shutil.copy(project / name, self.folder / "source")

    def _run(self, text):
        command = re.sub(r"^uv\b", self._uv, self._moved(text))
        where = self.folder / "source" if text.startswith("uv ") else self.folder
        environment = os.environ | self.variables | _QUICKER | {"UV_PYTHON": sys.executable}
        subprocess.run(command, shell=True, check=True, cwd=where, env=environment)

    def _moved(self, text):
        return _OWN_FOLDERS.sub(f"{self.folder}/", text)
