"""What a site asks of a visitor once it knows who they are: the kind of visit, its fields, and an agreement."""

from behaviours.desk import Desk
from behaviours.leaves.condition import Facts, condition
from behaviours.receiving.asking import Ask
from behaviours.receiving.details import label_of, next_field, visit_kind
from behaviours.receiving.visit import VISIT
from knowledge.reasons.facts import Fact

LONGEST_READ_OUT = 500
"""Characters. A longer agreement is only shown."""


def _is_identified(desk: Desk) -> Fact:
    return Fact("confirmed", desk.board.present(VISIT).confirmed)


@condition
def is_kind_missing(desk: Desk) -> Facts:
    """The site has several kinds of visit, and neither they nor their invitation has said which."""
    is_known = not desk.config.reception.kinds or visit_kind(desk.board.present(VISIT), desk.config) is not None
    return (Fact("kind of visit known", is_known, "is", False), _is_identified(desk))


class AskKind(Ask):
    """Name the kinds of visit, and ask."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "kind", "Ask for the kind of visit", "ask kind of visit")

    def wording(self) -> tuple[str, dict[str, str]]:
        *others, last = (self.desk.local(kind.title) for kind in self.desk.config.reception.kinds)
        return "ask.kind_tapped" if self.form.typing else "ask.kind", {"others": ", ".join(others), "last": last}


@condition
def is_field_missing(desk: Desk) -> Facts:
    """Their kind of visit has a field that they have neither filled in nor skipped."""
    field = next_field(desk.board.present(VISIT), desk.config)
    return (Fact("fields filled in", field is None, "is", False), _is_identified(desk))


class AskField(Ask):
    """Ask for the next field, such as their company."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "detail", "Ask for the next field", "ask for a detail")

    def wording(self) -> tuple[str, dict[str, str]]:
        field = next_field(self.form, self.desk.config)
        assert field
        key = f"field.{field.name}_question"
        if key in self.desk.config.phrases and not field.label:
            return key, {}
        return "ask.detail", {"label": label_of(field, self.desk.local_config)}


@condition
def is_agreement_missing(desk: Desk) -> Facts:
    """The site has an agreement, which they have not accepted."""
    is_settled = desk.config.reception.agreement is None or desk.board.present(VISIT).agreed_at is not None
    return (Fact("agreement accepted", is_settled, "is", False), _is_identified(desk))


class AskAgreement(Ask):
    """Read a short agreement out to someone who is speaking, or else point to the screen, and ask."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "agreement", "Ask to accept the agreement", "ask to accept the agreement")

    def wording(self) -> tuple[str, dict[str, str]]:
        agreement = self.desk.config.reception.agreement
        assert agreement
        text = " ".join(self.desk.local(agreement.text).split())
        is_shown = self.form.typing or len(text) > LONGEST_READ_OUT
        return "ask.agreement" if is_shown else "ask.agreement_aloud", {"text": text}
