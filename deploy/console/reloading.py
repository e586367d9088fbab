"""Scripts with which a page loads itself again."""

# A second reload would cancel the first, so a page that is slow to come would never arrive. NiceGUI reloads when its
# socket is refused, hence that is closed.
RELOAD = "(window.leaving ??= [socket.disconnect(), location.reload()])"

RELOAD_SOON = f"setInterval(() => document.querySelector('.dialog-form') || {RELOAD}, 50)"
"""Once no form is open, so that nothing typed is lost."""

FOLLOW_RESTARTS = f"""
const runOf = () => fetch("/run", {{ cache: "no-store" }}).then((answer) => answer.ok && answer.text(), () => null);
const first = await runOf();
setInterval(async () => {{
  const run = await runOf();
  document.body.classList.toggle("restarting", !run);
  if (run && run !== first) {RELOAD};
}}, 400);
"""
"""The desk starts afresh for each scenario or trial, and the console with it. `/run` tells one from the next."""
