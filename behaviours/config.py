"""The part of a site's settings that the tree decides by. It heads every recording, so it holds no secret."""

from pydantic import Field

from behaviours.aggression.settings import AggressionSettings
from behaviours.emergency.settings import EmergencySettings
from behaviours.helping.settings import HelpingSettings
from behaviours.imitation.settings import ImitationSettings
from behaviours.motion.settings import MotionSettings
from behaviours.nonverbal.settings import OfferSettings
from behaviours.phrasebook import default_phrases
from behaviours.receiving.settings import ReceptionSettings
from behaviours.safety.settings import SafetySettings
from knowledge.gestures.definition import Definition
from knowledge.gestures.ontology import Ontology, definitions
from perception.settings import Section


class Policy(Section):
    name: str = "Example House"
    """What the robot calls this place."""
    seed: int = 0
    """For the tree's random choices. The same seed and inputs give the same run."""
    reception: ReceptionSettings = ReceptionSettings()
    safety: SafetySettings = SafetySettings()
    emergency: EmergencySettings = EmergencySettings()
    aggression: AggressionSettings = AggressionSettings()
    helping: HelpingSettings = HelpingSettings()
    imitation: ImitationSettings = ImitationSettings()
    offers: OfferSettings = OfferSettings()
    motion: MotionSettings = MotionSettings()
    phrases: dict[str, str] = Field(default_factory=default_phrases)
    """From `phrases.toml`."""
    gestures: tuple[Definition, ...] = ()
    """From the site's `gestures.owl`, if it has one."""

    @property
    def ontology(self) -> Ontology:
        return Ontology(self.gestures or definitions().values(), self.aggression.least_confidence)
