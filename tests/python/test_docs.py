"""The Python in the README and in docs/ runs."""

from pathlib import Path

import pytest

import pages

TOP = Path(__file__).parents[2]
SCRIPTS = {
    str(page.relative_to(TOP)): script
    for page in [TOP / "README.md", *sorted(TOP.glob("docs/**/*.md"))]
    if (script := pages.script_of(page.read_text()))
}


@pytest.mark.parametrize("page", SCRIPTS)
def test_page(page, tmp_path):
    status, output = pages.run(SCRIPTS[page], tmp_path)
    print(output)
    assert status == 0, f"the lines of page.py are those of {page}"


@pytest.mark.parametrize(
    ("last_block", "line"),
    [("```python\nassert n == 3\n```", 16), ("<!-- run -->\n```sh\nfalse | cat\ntrue\n```", 17)],
)
def test_blocks_run_in_turn_and_a_fault_is_found(last_block, line, tmp_path):
    page = f"""\
```python
n = open("note", "w").write("ab")
```
```sh
exit 1
```
- A list:
  <!-- run -->
  ```sh
  cat note
  graftc --version
  ```

Text.
{last_block}
"""
    status, output = pages.run(pages.script_of(page), tmp_path)
    assert status == 1
    assert output.startswith("abgraftc ")
    assert f'page.py", line {line}' in output
