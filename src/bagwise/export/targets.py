"""The export targets. A new one takes a line here, and a module that defines:

SUFFIXES                  of its files, the usual one first
check_tools(verify)       raises InputError if a package or program that it needs is absent
encode(ensemble, path)    the file's bytes
load(path, schema)        a function from rows to labels and proba, the label that stands for each
                          class, and the compiled size or None
"""

from bagwise.export import c, compact_c, onnx

TARGETS = {"c": c, "onnx": onnx}
COMPACT = {"c": compact_c}  # These also define `footprint(ensemble)`, and `encode` takes `names`.
