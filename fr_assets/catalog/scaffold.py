"""Writing a new pipeline into the home, from the one in `template/`."""

import shutil
from pathlib import Path

from fr_assets.catalog.catalog import Catalog
from fr_assets.catalog.validation import NAME, NAME_RULE
from fr_assets.discovery import PIPELINES_FOLDER, PipelinePackage, as_package
from fr_assets.home import Home
from fr_assets.resources.errors import DeclarationError, UsageError

TEMPLATE = Path(__file__).with_name("template")
PLACEHOLDER = "my_pipeline"
# Leaves room in a name for suffixes such as `_daily`.
LONGEST_NAME = 60


def write_pipeline(home: Home, name: str) -> tuple[Path, Path]:
    """Returns its folder and its sample file. Nothing is written unless it loads beside the other pipelines."""
    if not NAME.fullmatch(name) or len(name) > LONGEST_NAME:
        raise UsageError(f"A pipeline's name must be up to {LONGEST_NAME} {NAME_RULE}, such as signups.")
    folder, draft = home.folder / PIPELINES_FOLDER / name, home.scratch / "drafts" / name
    for file in (*TEMPLATE.glob("*.py"), *TEMPLATE.glob("sql/*.sql"), *TEMPLATE.glob("*.jsonl")):
        text = file.read_text(encoding="utf-8").replace(PLACEHOLDER, name)
        target = draft / str(file.relative_to(TEMPLATE)).replace(PLACEHOLDER, name)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(text.replace("My pipeline", name.replace("_", " ").capitalize()), encoding="utf-8")
    (sample,) = draft.glob("*.jsonl")
    for existing in (folder, home.inbox / sample.name):
        if existing.exists():
            raise UsageError(f"{existing} exists already: choose another name, or remove it.")
    if not home.inbox.is_dir():
        raise UsageError(f"The inbox {home.inbox} is not a folder: create or mount it, or correct the setting inbox.")
    try:
        declared = PipelinePackage(name, f"{as_package(draft.parent)}.{name}").load("assets", "pipeline")
        Catalog(home.settings, home.folder, [declared])
    except DeclarationError as error:
        raise UsageError(f"Choose another name than {name}: {error}.") from None
    shutil.move(sample, home.inbox)
    shutil.rmtree(draft / "__pycache__", ignore_errors=True)
    folder.parent.mkdir(exist_ok=True)
    shutil.move(draft, folder)
    return folder, home.inbox / sample.name
