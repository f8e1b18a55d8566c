"""The data sets that need no file of the user's. Each one's source is at the top of its file."""

from pathlib import Path

# These are our own copies, since importing scikit-learn for its loaders takes a second.
BUILT_IN = {
    name: Path(__file__).parent / "data" / f"{name}.arff.gz"
    for name in ("iris", "wine", "wdbc", "digits", "waveform", "led", "monks")
}
