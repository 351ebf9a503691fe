"""Draws docs/images/rules.svg from the rules: python scripts/rule_graph.py. It needs Graphviz."""

import re
import subprocess

from regpipe.resources import ROOT

PICTURE = ROOT / "docs/images/rules.svg"


def edges() -> list[tuple[str, str, bool]]:
    """Each rule that is read, the rule that reads it, and whether that one can go without it."""
    text = "".join(file.read_text("utf-8") for file in sorted((ROOT / "workflow/rules").glob("*.smk")))
    found = []
    for rule in re.split(r"^rule ", text, flags=re.MULTILINE)[1:]:
        reader = rule.partition(":")[0]
        found += [(source, reader, word == "if_") for word, source in re.findall(r'=(\w*)made_by\("(\w+)"', rule)]
    return found


def main() -> None:
    """Leaves out an edge that a longer path implies."""
    lines = [
        f"{source} -> {reader} [style={'dashed' if optional else 'solid'}]" for source, reader, optional in edges()
    ]
    style = 'nodesep=0.12; ranksep=0.3; node [shape=box, style=rounded, height=0.3, fontname="sans-serif"]'
    graph = f"digraph rules {{ {style}; {'; '.join(lines)} }}"
    reduced = subprocess.run(["tred"], input=graph, capture_output=True, text=True, check=True).stdout
    subprocess.run(["dot", "-Tsvg", "-o", PICTURE], input=reduced, text=True, check=True)


if __name__ == "__main__":
    main()
