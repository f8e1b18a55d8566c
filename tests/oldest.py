"""Print pip constraints that pin each lower bound in pyproject.toml, for `make test-oldest`."""

import tomllib
from pathlib import Path

settings = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))
project = settings["project"]
for group in (
    settings["build-system"]["requires"],
    project["dependencies"],
    *project["optional-dependencies"].values(),
):
    for requirement in group:
        if ">=" in requirement:
            print(requirement.partition(",<")[0].replace(">=", "=="))
