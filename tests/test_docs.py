import re
import runpy
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from garment_core.drafting import draft_outfit
from garment_core.soundness import faults

ROOT = Path(__file__).parents[1]


def test_generated_pages_are_current():
    for path, text in runpy.run_path(str(ROOT / "docs/reference.py"))["build_pages"]().items():
        assert path.read_text(encoding="utf-8") == text, "Run python docs/reference.py"


def test_library_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/designs.md").read_text(), re.DOTALL)
    exec(code, {})
    assert "skirt_front" in capsys.readouterr().out


def test_component_example_needs_only_its_own_file(tmp_path):
    page = (ROOT / "docs/components.md").read_text(encoding="utf-8")
    component, usage_example = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    shutil.copytree(ROOT / "garment_core", tmp_path / "garment_core")
    (tmp_path / "garment_core/trims/apron.py").write_text(component, encoding="utf-8")
    process = subprocess.run(
        [sys.executable, "-c", usage_example], cwd=tmp_path, capture_output=True, text=True
    )
    assert process.stdout == "True []\n", process.stderr


def test_gallery_designs_are_sound(body):
    for outfit in runpy.run_path(str(ROOT / "docs/gallery.py"))["build_outfits"]().values():
        assert not faults(draft_outfit(outfit, body.measurements)["shown"])


def test_python_api_page_lists_each_public_name():
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `([\w.]+)` \| (.*?) \|", page, re.MULTILINE)
    assert len(rows) > 20
    for module_name, cell in rows:
        module = import_module(module_name)
        assert sorted(module.__all__) == sorted(re.findall(r"`(\w+)`", cell))
        assert all(hasattr(module, name) for name in module.__all__)
        package_name, submodule_name, *_ = module_name.split(".")
        assert submodule_name in import_module(package_name).__all__


def test_links_between_pages_resolve():
    for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")):
        text = page.read_text(encoding="utf-8")
        for file_name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / file_name if file_name else page
            assert target.exists(), (page.name, file_name)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
                assert anchor in anchors, (page.name, file_name, anchor)
