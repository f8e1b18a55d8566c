"""Tests among methods on a table of scores. As `compare` it would hide the public function."""
