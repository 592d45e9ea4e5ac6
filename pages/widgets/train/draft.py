"""The recipe that the Train page's controls are editing."""

from typing import Any

from msgspec import structs

from cuckoo_triage.study.screen import Slot
from cuckoo_triage.training.catalogue import OPTIMIZERS, RESAMPLERS, is_tuned, usual_recipe
from cuckoo_triage.training.recipe import Recipe
from pages.shell.session import bind, workspace

DRAFT = Slot("recipe", Recipe)


def draft() -> Recipe:
    return workspace().screen[DRAFT]


def set_draft(recipe: Recipe) -> None:
    workspace().screen[DRAFT] = recipe


def change(**fields: Any) -> None:
    """Also resets the settings that no longer apply, so that none acts unseen and equal recipes are equal."""
    recipe, default = structs.replace(draft(), **fields), Recipe()
    if "resampling" not in fields and draft().resampling == usual_recipe(draft().learner).resampling:
        recipe = structs.replace(recipe, resampling=usual_recipe(recipe.learner).resampling)
    idle = set()
    if recipe.learner != draft().learner or not is_tuned(recipe):
        idle |= {"population", "generations", "bounds"}
    if not has_discovery(recipe):
        idle.add("pa")
    if not RESAMPLERS[recipe.resampling].expands:
        idle.add("expansion")
    set_draft(structs.replace(recipe, **{name: getattr(default, name) for name in idle}))


def field(name: str) -> dict[str, Any]:
    """Arguments for the widget that edits this field."""
    return bind(f"recipe-{name}", getattr(draft(), name), lambda value: change(**{name: value}))


def has_discovery(recipe: Recipe) -> bool:
    return OPTIMIZERS[recipe.optimizer].discovery is not None
