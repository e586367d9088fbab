from tests.deploy.office.conftest import site_with

__all__ = ["site_with"]
