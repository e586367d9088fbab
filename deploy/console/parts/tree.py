"""The tree, by status."""

from deploy.console.panel import Panel
from deploy.console.view import View
from deploy.console.widget import Widget


class _Drawing(Widget, component="tree.js"):
    pass


class Tree(Panel):
    every_s = 0.0

    def build(self) -> None:
        self.drawing = _Drawing().on("select", lambda event: self.viewer.select(event.args))
        self.drawing.props["nodes"] = [(node.name, node.kind, node.parent, node.memory) for node in self.run.outline]

    def show(self, view: View) -> None:
        debugging = view.moment.after.debugging
        self.drawing.show(
            statuses=view.moment.statuses,
            forced=list(debugging.forced),
            breaks=list(debugging.breaks),
            hit=debugging.hit,
            selected=self.viewer.selected,
        )
