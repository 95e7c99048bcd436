"""Changing the settings of a running study. Every earlier version is kept."""

import time
from pathlib import Path
from typing import NamedTuple

from drone_nav.apps.study.config import CollectionConfig, StudyConfig, read_config
from drone_nav.apps.study.database import Study
from drone_nav.errors import InputError


class ConfigVersion(NamedTuple):
    number: int
    """Counts from 1."""
    config: StudyConfig
    amended_at: float | None
    """The Unix time at which it took effect, or None for the first version."""
    changes: dict[str, object]
    """The settings that differ from the previous version, by their names in the YAML file."""


def _dump_settings(study: Study, config: StudyConfig) -> dict[str, object]:
    return dict(CollectionConfig.from_study_config(config) if study.is_collection else config)


def load_config_versions(study: Study) -> list[ConfigVersion]:
    """Return every version of the settings. The last is the current one."""
    rows = study.fetch_rows(
        """SELECT config, replaced_at, version FROM earlier_configs
           UNION ALL SELECT config, NULL, NULL FROM study ORDER BY version NULLS LAST"""
    )
    versions: list[ConfigVersion] = []
    amended_at = None
    for number, (text, replaced_at, _) in enumerate(rows, 1):
        config = study.parse_config(text)
        previous = _dump_settings(study, versions[-1].config if versions else config)
        settings = _dump_settings(study, config)
        changes = {name: value for name, value in settings.items() if value != previous[name]}
        versions.append(ConfigVersion(number, config, amended_at, changes))
        amended_at = replaced_at
    return versions


def amend_config(study: Study, path: Path) -> ConfigVersion:
    """Apply the settings in the YAML file `path`, keep the others, and return the new version."""
    with study.begin_transaction() as connection:
        current = study.load_config()
        if study.is_collection:
            amended = read_config(
                path, CollectionConfig.from_study_config(current)
            ).to_study_config()
        else:
            amended = read_config(path, current)
        if amended == current:
            raise InputError(f"{path}: changes none of the study's settings")
        has_answers = study.fetch_rows("SELECT 1 FROM pages WHERE state = 'done' LIMIT 1")
        for name in ("statements", "flags") if has_answers else ():
            if removed_keys := getattr(current, name).keys() - getattr(amended, name).keys():
                raise InputError(
                    f"{path}, field {name}: lacks {', '.join(sorted(removed_keys))}; once the "
                    "study has answers, a key can be reworded or added but not removed"
                )
        connection.execute(
            "INSERT INTO earlier_configs (config, replaced_at) SELECT config, ? FROM study",
            (time.time(),),
        )
        connection.execute("UPDATE study SET config = ?", (amended.model_dump_json(),))
        return load_config_versions(study)[-1]
