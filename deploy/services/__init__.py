"""What every desk starts besides its robot and camera. Each module has `start(setup) -> Service | None`.

These modules are imported by the tick's process, so heavy work belongs behind `deploy.runtime.remote.hosted`.
"""
