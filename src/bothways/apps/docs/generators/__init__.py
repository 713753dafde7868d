"""What a folder's site generator says of it: its name, its navigation, and which files are published."""

from pathlib import Path

from bothways.apps.docs.generators import docusaurus, mkdocs
from bothways.apps.docs.generators.config import SiteConfig


def find_config(directory: Path) -> SiteConfig:
    """The configuration that `directory` holds, or else one beside it whose pages are in `directory`."""
    for project in (directory, *directory.parents[:2]):
        for generator in (mkdocs, docusaurus):
            for file in (project / name for name in generator.FILE_NAMES):
                config: SiteConfig | None = generator.read(file) if file.is_file() else None
                if config and (config.root == directory or (project == directory and _is_within(config, directory))):
                    return config
    return SiteConfig(directory)


def _is_within(config: SiteConfig, directory: Path) -> bool:
    return config.root.is_relative_to(directory) and config.root.is_dir()
