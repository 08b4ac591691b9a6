"""Leave compiled sqlglot out on Alpine, where it has no wheel. No environment marker tells musl from glibc."""

from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.tags import platform_tags


class Dependencies(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        is_musl = any(tag.startswith("musllinux") for tag in platform_tags())
        metadata["dependencies"] = [*self.config["required"], *([] if is_musl else [self.config["compiled"]])]
