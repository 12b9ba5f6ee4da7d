"""From the manifest of any earlier format to that of the present one, a version at a time."""

from __future__ import annotations

from typing import Any


def _from_1(manifest: dict[str, Any]) -> None:
    made = [entry["settings"] for entry in manifest["ensembles"] if entry["settings"]]
    for settings in made:
        settings["draws"] = settings["table"] = None
        settings["learner"]["identity"] = {"python": None, "code": None, "state": None}
    if manifest["kind"] == "comparison":
        manifest["same_rows"] = len({settings["fingerprint"] for settings in made}) <= 1


_STEPS = [_from_1]
FORMAT = len(_STEPS) + 1


def migrated(manifest: dict[str, Any]) -> dict[str, Any]:
    for step in _STEPS[manifest["format"] - 1 :]:
        step(manifest)
    return manifest
