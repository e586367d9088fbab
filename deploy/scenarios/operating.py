"""The steps in which a script is the robot's operator, as someone at the Wizard page would be."""

from collections.abc import Iterator

from behaviours.leaves.approval import PROPOSALS
from behaviours.wizard.operator import DIRECTIONS, Direct, HoldDecisions, TakeOver, Verdict
from deploy.scenarios.scene import Scene
from deploy.scenarios.script import Step


def operate(scene: Scene, step: Step) -> Iterator[None]:
    """It yields whenever it has to wait for another tick."""
    # A paused tree would not hear of it.
    while scene.state.debugging.paused:
        yield
    if direction := step.robot or scene.buttons.get(step.press or ""):
        scene.inputs.append(Direct(direction))
        yield
        while any(one.direction == direction for one in scene.state.board.get(DIRECTIONS.name, ())):
            yield
    elif step.hold is not None:
        scene.inputs.append(HoldDecisions(step.hold))
    elif step.take_over is not None:
        scene.inputs.append(TakeOver(step.take_over))
    elif step.wait_for_key:
        presses = scene.presses
        while scene.has_presenter and scene.presses == presses:
            scene.awaits_key = True
            yield
    else:
        yield from _judge(scene, step)


def _judge(scene: Scene, step: Step) -> Iterator[None]:
    decision, until = step.approve or step.decline, scene.t + step.within
    while True:
        proposals = [one for one in scene.state.board.get(PROPOSALS.name, ()) if one.approved is None]
        if found := next((one for one in proposals if one.decision == decision), None):
            scene.inputs.append(Verdict(found.decision, found.number, bool(step.approve)))
            yield
            return
        if scene.t > until:
            others = ", ".join(one.decision for one in proposals) or "nothing"
            scene.failures.append(
                f'the operator could not {step.verb} "{decision}" by {until:.1f} s, since the robot had not asked; '
                f"it asks only about what is held. What was waiting: {others}"
            )
            return
        yield
