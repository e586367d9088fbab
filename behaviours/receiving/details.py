"""Which kind of visit it is, and which of that kind's fields are still to be filled in."""

from behaviours.config import TreeConfig
from behaviours.receiving.settings import VisitField, VisitKind
from behaviours.receiving.visit import Visit
from knowledge.receiving.directory import Match

COMPANY = "company"
"""The name of the field that has its own place in the log, and that an appointment can fill."""


def implied_kind(visit: Visit, config: TreeConfig) -> VisitKind | None:
    """The one that needs no question: their appointment's, the site's only one, or the first for a bare code."""
    settings, match = config.reception, visit.finding
    if isinstance(match, Match) and (booked := settings.kind(match.kind)):
        return booked
    return settings.kinds[0] if len(settings.kinds) == 1 or (settings.kinds and visit.claim.code) else None


def visit_kind(visit: Visit, config: TreeConfig) -> VisitKind | None:
    return implied_kind(visit, config) or config.reception.kind(visit.claim.kind)


def _known(visit: Visit, field: VisitField) -> str:
    booked = visit.finding.company if isinstance(visit.finding, Match) else ""
    return (visit.claim.company or booked) if field.name == COMPANY else ""


def next_field(visit: Visit, config: TreeConfig) -> VisitField | None:
    """Someone with an invitation's code is asked only for what is required."""
    kind = visit_kind(visit, config)
    wanted = (field for field in (kind.fields if kind else ()) if field.required or not visit.claim.code)
    return next((field for field in wanted if field.name not in visit.details and not _known(visit, field)), None)


def label_of(field: VisitField, config: TreeConfig) -> str:
    return config.local(field.label) if field.label else config.phrases.get(f"field.{field.name}", field.name)


def company_of(visit: Visit, config: TreeConfig) -> str:
    kind = visit_kind(visit, config)
    asked = [field for field in (kind.fields if kind else ()) if field.name == COMPANY]
    return visit.details.get(COMPANY) or (_known(visit, asked[0]) if asked else visit.claim.company)


def further_details(visit: Visit, config: TreeConfig) -> tuple[tuple[str, str], ...]:
    """The label and the answer of each field but the company."""
    kind = visit_kind(visit, config)
    fields = (field for field in (kind.fields if kind else ()) if field.name != COMPANY)
    return tuple((label_of(field, config), text) for field in fields if (text := visit.details.get(field.name)))
