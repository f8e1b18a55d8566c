import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from bagwise.cli.main import cli


@pytest.fixture(scope="session")
def reference():
    """The folder of public data sets, published tables and recorded WEKA output."""
    folder = os.environ.get("BAGWISE_REFERENCE")
    if not folder:
        pytest.skip("set BAGWISE_REFERENCE to the folder of reference data")
    return Path(folder)


@pytest.fixture
def run_cli():
    """Run the command line in this process, and check its exit status."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
